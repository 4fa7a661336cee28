import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { RowsTable } from './rows';
import { Loaded } from './states';
import { readFirstRows } from './stream-start';
import { count } from './values';

const FIRST_ROWS = 10;
const PAGE_ROWS = 100;

interface StreamedRowsProps {
  label: string;
  /** Names content that never changes. */
  source: string;
  fetch: (signal: AbortSignal) => Promise<Response>;
  total: number;
  /** The first rows, if they are known already. */
  head?: unknown[];
}

/** The first rows of a download of any size, and how many are not shown. */
export function StreamedRows({ label, source, fetch, total, head }: StreamedRowsProps) {
  const known = head?.length ?? 0;
  const [wanted, setWanted] = useState(known || FIRST_ROWS);
  const query = useQuery({
    queryKey: ['first-rows', source, wanted],
    queryFn: async ({ signal }) => readFirstRows(await fetch(signal), wanted),
    initialData: known >= Math.min(wanted, total) ? head : undefined,
    placeholderData: keepPreviousData,
    staleTime: 'static',
  });
  return (
    <Loaded query={query}>
      {(rows) => (
        <>
          <RowsTable label={label} rows={rows} />
          {rows.length < total && (
            <div className="more row">
              <span className="muted" role="status">
                Showing {rows.length.toLocaleString()} of {count(total, 'row')}.
              </span>
              <button
                type="button"
                className="push"
                aria-busy={query.isFetching}
                onClick={() => query.isFetching || setWanted(wanted + PAGE_ROWS)}
              >
                Show more
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

export function fileSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const amount = (bytes / 1000 ** power).toLocaleString(undefined, { maximumFractionDigits: 1 });
  return power === 0 ? count(bytes, 'byte') : `${amount} ${['kB', 'MB', 'GB'][power - 1]}`;
}
