import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useList, useWrite } from '../../api';
import { Dialog, ErrorNote, Field, Form, More, paths } from '../../components';
import { assertUnused } from './name-check';

export function NewTarget({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const recipes = useList('recipes_list', {}, (page) => page.recipes);
  const [name, setName] = useState('');
  const [recipe, setRecipe] = useState('');
  const put = useWrite('targets_put');
  const create = useMutation({
    mutationFn: async () => {
      await assertUnused('targets_get', name);
      await put.mutateAsync({ name, recipe_id: recipe });
    },
  });
  const submit = () => create.mutate(undefined, { onSuccess: () => void navigate(paths.target(name)) });
  return (
    <Dialog title="New target" onClose={onClose}>
      <Form submit="Create" write={create} onSubmit={submit} onCancel={onClose}>
        <Field
          label="Name"
          hint="A type and an id, such as site:42. Work that has no subject is a queue, such as queue:backups."
        >
          <input required value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <Field label="Recipe">
          <select required value={recipe} onChange={({ target }) => setRecipe(target.value)}>
            <option value="">{recipes.data?.length === 0 ? 'Write a recipe first' : 'Choose…'}</option>
            {recipes.data?.map((each) => (
              <option key={each.name}>{each.name}</option>
            ))}
          </select>
        </Field>
        <ErrorNote error={recipes.error} onRetry={() => recipes.refetch()} />
        <More list={recipes} />
      </Form>
    </Dialog>
  );
}
