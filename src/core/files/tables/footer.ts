import { invalidArguments } from '../../kernel/standalone.js';
import { isBlank, type ReadRequest, type Row, type Table } from './table-format.js';

const TOTAL = /^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe)?|somme|totale|totaal|suma)\s*:?\s*$/i;

/** Ends a table at `last_line`. Without it, a last row of totals is refused, because it would be read as data. */
export function withoutFooter(table: Table, { field, type, options: { last_line } }: ReadRequest): Table {
  async function* rows() {
    let last: Row | undefined;
    for await (const batch of table.rows()) {
      last = batch.at(-1) ?? last;
      if (last_line !== undefined && last && last.line >= last_line) {
        yield batch.filter(({ line }) => line <= last_line);
        return;
      }
      yield batch;
    }
    if (type && last_line === undefined && last && isTotal(last)) {
      throw invalidArguments({ field, rule: 'totals_row', line: last.line, option: 'last_line' });
    }
  }
  return { ...table, rows };
}

function isTotal({ cells }: Row): boolean {
  const [label, ...others] = cells.filter((cell) => !isBlank(cell));
  return typeof label === 'string' && TOTAL.test(label) && others.length > 0;
}
