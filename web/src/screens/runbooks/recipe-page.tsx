import { useRead } from '../../api';
import { DeleteButton, Loaded, Page } from '../../components';
import { RECIPES } from './places';
import { RecipeEditor } from './recipe-editor';

export function NewRecipePage() {
  return (
    <Page title="New recipe" parent={RECIPES}>
      <RecipeEditor />
    </Page>
  );
}

export function RecipePage({ name }: { name: string }) {
  const { data, error, refetch, isFetchedAfterMount } = useRead('recipes_get', { name });
  // A draft must not begin from what the cache still holds.
  const latest = isFetchedAfterMount ? data : undefined;
  return (
    <Page
      title={name}
      parent={RECIPES}
      actions={
        latest && (
          <DeleteButton kind="recipe" name={name} after={RECIPES.to}>
            This cannot be undone. A recipe that a target follows cannot be deleted.
          </DeleteButton>
        )
      }
    >
      <Loaded query={{ data: latest, error, refetch }}>{(recipe) => <RecipeEditor stored={recipe} />}</Loaded>
    </Page>
  );
}
