import { useSearchParams } from 'react-router';

/** Keeps a view's filters in its URL. An empty value is left out. */
export function useFilters<Name extends string>(...names: Name[]) {
  const [params, setParams] = useSearchParams();
  const values = Object.fromEntries(names.map((name) => [name, params.get(name) ?? undefined]));
  const update = (changes: Partial<Record<Name, string>>) => {
    const merged = Object.entries({ ...Object.fromEntries(params), ...changes });
    setParams(merged.filter((entry): entry is [string, string] => Boolean(entry[1])));
  };
  return [values as Partial<Record<Name, string>>, update] as const;
}

const query = (values: Record<string, string>) => `?${new URLSearchParams(values).toString()}`;

/** Where things are shown. Names go in the query, because a target's may hold a slash, or be `..`. */
export const paths = {
  approval: (id: string) => `/approvals/${encodeURIComponent(id)}`,
  target: (target: string) => `/runbooks/target${query({ target })}`,
  run: (target: string, run: string) => `/runbooks/run${query({ target, run })}`,
  unit: (unit: string, command?: string) => `/tools/unit${query({ unit, ...(command && { command }) })}`,
  record: (id: string) => `/records/${encodeURIComponent(id)}`,
  event: (id: string) => `/audit/events/${encodeURIComponent(id)}`,
  trace: (subject: { sr_id: string } | { run_id: string } | { call_id: string }) => `/audit/trace${query(subject)}`,
};
