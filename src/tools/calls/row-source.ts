import { invalidArguments, isJsonObject, PurserError, type FieldProblem } from '../../kernel/index.js';
import type { RowStream } from '../registry/index.js';

const DEFAULT_BATCH = 1000;

export interface Line {
  readonly line: number;
  readonly value: unknown;
}

/** Numbered values in batches, from a file or from the call itself. Each use reads them afresh. */
export type LineSource = () => AsyncIterable<readonly Line[]> | Iterable<readonly Line[]>;

export function inlineLines(values: readonly unknown[]): LineSource {
  return () => [values.map((value, index) => ({ line: index + 1, value }))];
}

/** Reads one line's value, and adds the line's number to a refusal. */
export function atLine<Value>({ line, value }: Line, read: (value: unknown) => Value): Value {
  try {
    return read(value);
  } catch (error) {
    if (!(error instanceof PurserError)) throw error;
    const problems = error.fields.fields as FieldProblem[] | undefined;
    if (!problems) throw new PurserError(error.code, { ...error.fields, line });
    throw invalidArguments(...problems.map((problem) => ({ ...problem, line })));
  }
}

/** Anything but an object is left as it is, for validation to name. */
export function pickColumns(row: unknown, columns: readonly string[] | undefined): unknown {
  if (!columns || !isJsonObject(row)) return row;
  return Object.fromEntries(columns.filter((name) => Object.hasOwn(row, name)).map((name) => [name, row[name]]));
}

/** Rows that were all found valid. They are not kept, but read again from the same immutable bytes. */
export class ValidRows<Row> implements RowStream<Row> {
  private constructor(
    private readonly source: LineSource,
    private readonly read: (value: unknown) => Row,
    readonly count: number,
  ) {}

  static async check<Row>(source: LineSource, read: (value: unknown) => Row, signal: AbortSignal) {
    let count = 0;
    for await (const lines of source()) {
      signal.throwIfAborted();
      for (const line of lines) atLine(line, read);
      count += lines.length;
    }
    return new ValidRows(source, read, count);
  }

  async *batches(size = DEFAULT_BATCH): AsyncGenerator<Row[]> {
    let batch: Row[] = [];
    for await (const lines of this.source()) {
      for (const { value } of lines) {
        if (batch.push(this.read(value)) < size) continue;
        yield batch;
        batch = [];
      }
    }
    if (batch.length > 0) yield batch;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Row> {
    for await (const lines of this.source()) for (const { value } of lines) yield this.read(value);
  }
}
