import { Link } from 'react-router';
import { useList } from '../../api';
import { Card, ListTable, Page, Time } from '../../components';
import { POLICIES, RecipeName, RECIPES, Sections } from './places';

export function RecipesPage() {
  const list = useList('recipes_list', {}, (page) => page.recipes);
  return (
    <Page
      title="Runbooks"
      actions={
        <Link className="button primary" to={`${RECIPES.to}/new`}>
          New recipe
        </Link>
      }
    >
      <Sections current={RECIPES} />
      <Card flush>
        <ListTable
          label="Recipes"
          list={list}
          empty="No recipes yet. A recipe is a procedure that any number of targets can follow."
          columns={[
            { head: 'Recipe', cell: ({ name }) => <RecipeName name={name} /> },
            { head: 'Topic', kind: 'wide', cell: ({ topic }) => <span className="text">{topic}</span> },
            { head: 'Steps', kind: 'number', cell: ({ checklist = [] }) => checklist.length },
            { head: 'Policy', kind: 'minor', cell: ({ run_policy }) => POLICIES[run_policy] },
            { head: 'Changed', kind: 'minor', cell: ({ updated_at }) => <Time value={updated_at} /> },
          ]}
        />
      </Card>
    </Page>
  );
}
