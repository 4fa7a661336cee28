import { useMutation } from '@tanstack/react-query';
import { diffLines } from 'diff';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useWrite } from '../../api';
import { Card, Code, Field, Form } from '../../components';
import { ChecklistEditor } from './checklist-editor';
import { assertUnused } from './name-check';
import { POLICIES, RECIPES } from './places';
import { draftOf, inputOf, linesOf, type Recipe } from './recipe-draft';

/** Without `latest`, it makes a new recipe. */
export function RecipeEditor({ latest }: { latest?: Recipe }) {
  const navigate = useNavigate();
  const [seen, setSeen] = useState(latest);
  const [draft, setDraft] = useState(() => draftOf(latest));
  const put = useWrite('recipes_put');
  const save = useMutation({
    mutationFn: async () => {
      if (!seen) await assertUnused('recipes_get', draft.name);
      await put.mutateAsync({ ...inputOf(draft), expected_revision: seen?.revision });
    },
  });
  const leave = () => void navigate(RECIPES.to);
  const bind = (field: Exclude<keyof typeof draft, 'steps'>) => ({
    value: draft[field],
    onChange: ({ target }: { target: { value: string } }) => setDraft({ ...draft, [field]: target.value }),
  });
  const overtaken = seen && latest && latest.revision !== seen.revision && (save.isIdle || save.isError);
  const acknowledge = () => {
    setSeen(latest);
    save.reset();
  };

  return (
    <Form submit="Save" write={save} onSubmit={() => save.mutate(undefined, { onSuccess: leave })} onCancel={leave}>
      <Card>
        <div className="fields">
          {!seen && (
            <Field label="Name" hint="Letters, digits, dots and dashes, such as backup.verify.">
              <input required {...bind('name')} />
            </Field>
          )}
          <Field label="Topic">
            <input required {...bind('topic')} />
          </Field>
          <Field label="Policy">
            <select {...bind('run_policy')}>
              {Object.entries(POLICIES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </Field>
          <Field label="Time zone" hint="Whose days count, such as Europe/Berlin.">
            <input placeholder="UTC" {...bind('timezone')} />
          </Field>
        </div>
        <Field label="Description" hint="In Markdown. An agent reads it before it starts.">
          <textarea rows={7} {...bind('description')} />
        </Field>
      </Card>
      <ChecklistEditor steps={draft.steps} onChange={(steps) => setDraft({ ...draft, steps })} />
      {overtaken && (
        <Card title="Changed since you began">
          <Code label="Their changes">{changesBetween(seen, latest)}</Code>
          <div className="row">
            <p className="grow">Copy over what you want to keep. Once you confirm, saving replaces their version.</p>
            <button type="button" onClick={acknowledge}>
              I have seen this
            </button>
          </div>
        </Card>
      )}
    </Form>
  );
}

function changesBetween(before: Recipe, after: Recipe): string {
  const lines = diffLines(linesOf(before), linesOf(after))
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .trimEnd()
        .split('\n')
        .map((line) => `${added ? '+' : '−'} ${line}`),
    );
  return lines.join('\n') || 'It was saved again, and reads the same.';
}
