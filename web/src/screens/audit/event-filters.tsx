import { useState } from 'react';
import { Field } from '../../components';

const TEXTS = {
  type: 'Type',
  principal: 'Principal',
  lane: 'Lane',
  target: 'Target',
  unit: 'Unit',
  command: 'Command',
};
const MOMENTS = { since: 'From', until: 'Before' };
const OUTCOMES = ['ok', 'refused', 'failed', 'unknown'];

type Name = keyof typeof TEXTS | keyof typeof MOMENTS | 'outcome';
type Filters = Partial<Record<Name, string>>;

export const FILTER_NAMES = [...Object.keys({ ...TEXTS, ...MOMENTS }), 'outcome'] as Name[];

/** A `datetime-local` input speaks the reader's time, with no zone. */
function localTime(moment = ''): string {
  const date = new Date(moment);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function draftOf(filters: Filters): Filters {
  return { ...filters, since: localTime(filters.since), until: localTime(filters.until) };
}

function filtersOf(draft: Filters): Filters {
  const valueOf = (name: Name, text = '') => (text && name in MOMENTS ? new Date(text).toISOString() : text.trim());
  return Object.fromEntries(FILTER_NAMES.map((name) => [name, valueOf(name, draft[name])]));
}

export function EventFilters({ filters, onChange }: { filters: Filters; onChange: (filters: Filters) => void }) {
  // What is typed belongs to the URL that it was typed over, so going back shows that page's filters.
  const applied = JSON.stringify(filters);
  const [typed, setTyped] = useState<{ over: string; draft: Filters }>();
  const draft = typed?.over === applied ? typed.draft : draftOf(filters);
  const bind = (name: string) => ({
    value: draft[name as Name] ?? '',
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped({ over: applied, draft: { ...draft, [name]: target.value } }),
  });
  const apply = (values: Filters) => {
    setTyped(undefined);
    onChange(filtersOf(values));
  };

  return (
    <form
      role="search"
      aria-label="Filters"
      className="fields event-filters"
      onSubmit={(event) => {
        event.preventDefault();
        apply(draft);
      }}
    >
      <Field label="Outcome">
        <select {...bind('outcome')}>
          <option value="">any</option>
          {OUTCOMES.map((outcome) => (
            <option key={outcome}>{outcome}</option>
          ))}
        </select>
      </Field>
      {Object.entries(TEXTS).map(([name, label]) => (
        <Field key={name} label={label}>
          <input {...bind(name)} autoCapitalize="none" spellCheck={false} />
        </Field>
      ))}
      {Object.entries(MOMENTS).map(([name, label]) => (
        <Field key={name} label={label}>
          <input type="datetime-local" max="9999-12-31T00:00" {...bind(name)} />
        </Field>
      ))}
      <div className="row">
        <button className="primary">Filter</button>
        <button type="button" onClick={() => apply({})}>
          Clear
        </button>
      </div>
    </form>
  );
}
