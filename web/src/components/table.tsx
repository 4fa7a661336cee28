import type { ReactNode } from 'react';
import { Empty, Loaded, type Readable } from './states';

export interface Column<Row> {
  head: string;
  cell: (row: Row) => ReactNode;
  /** `wide` takes the spare room and wraps, `number` aligns right, and `minor` gives way at a phone's width. */
  kind?: 'wide' | 'number' | 'minor' | 'wide minor';
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  empty: ReactNode;
}

export function Table<Row>({ label, columns, empty, rows }: TableProps<Row> & { rows: readonly Row[] }) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    // It can scroll sideways, so the keyboard must be able to reach it.
    <div className="scroll" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ head, kind }, index) => (
              <th key={index} scope="col" className={kind}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, rowIndex) => (
            <tr key={rowIndex}>
              {columns.map(({ cell, kind }, index) => (
                <td key={index} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export interface Pageable {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function More({ list }: { list: Pageable }) {
  if (!list.hasNextPage) return null;
  return (
    <div className="more">
      <button
        type="button"
        aria-busy={list.isFetchingNextPage}
        onClick={() => list.isFetchingNextPage || list.fetchNextPage()}
      >
        Show more
      </button>
    </div>
  );
}

/** A table of what `useList` reads, in all of its states. */
export function ListTable<Row>({ list, ...table }: TableProps<Row> & { list: Readable<Row[]> & Pageable }) {
  return (
    <>
      <Loaded query={list}>{(rows) => <Table {...table} rows={rows} />}</Loaded>
      <More list={list} />
    </>
  );
}
