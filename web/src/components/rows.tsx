import { Table } from './table';
import { textOf } from './values';

const MOST_COLUMNS = 30;

/** Rows of any shape, as a command takes or gives them. */
export function RowsTable({ label, rows }: { label: string; rows: readonly unknown[] }) {
  const objects = rows.map((row) =>
    typeof row === 'object' && row !== null && !Array.isArray(row) ? row : { value: row },
  );
  const maps = objects.map((row) => new Map<string, unknown>(Object.entries(row)));
  const names = [...new Set(maps.flatMap((row) => [...row.keys()]))];
  const columns = names.slice(0, MOST_COLUMNS).map((head) => ({
    head,
    cell: (row: Map<string, unknown>) => <span className="cell">{textOf(row.get(head))}</span>,
    kind: maps.every((row) => typeof row.get(head) === 'number') ? ('number' as const) : undefined,
  }));
  return (
    <>
      <Table label={label} columns={columns} rows={maps} empty="No rows." />
      {names.length > MOST_COLUMNS && <p className="empty">The file has {names.length - MOST_COLUMNS} more columns.</p>}
    </>
  );
}
