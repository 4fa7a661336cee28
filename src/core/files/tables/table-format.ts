/** A cell of a workbook that JSON has no type for. */
export type SpecialCell =
  /** A date or a time, in ISO 8601 and with no zone. */
  | { readonly date: string }
  /** A number that is shown with leading zeros, such as a postal code. */
  | { readonly number: number; readonly shown: string }
  /** An error such as `#N/A`. */
  | { readonly error: string }
  /** A formula whose result was never saved. */
  | { readonly formula: string };

export type PlainCell = string | number | boolean | null;
export type Cell = PlainCell | SpecialCell;

export interface Row {
  /** The number that a spreadsheet program shows beside the row. */
  readonly line: number;
  readonly cells: readonly Cell[];
}

/** What a caller can say about how a file is read. */
export interface ReadOptions {
  readonly columns?: string[];
  readonly rename?: Record<string, string>;
  readonly sheet?: string;
  readonly header_line?: number;
  readonly last_line?: number;
  readonly encoding?: string;
  readonly decimal?: ',' | '.';
  readonly dates?: 'dmy' | 'mdy';
  readonly time_zone?: string;
}

export interface ReadLimits {
  readonly line_bytes: number;
  readonly body_bytes: number;
  readonly workbook_bytes: number;
}

/** Each call of `read` gives the same bytes from the start. */
export interface NamedFile {
  readonly path: string;
  read(): AsyncIterable<Buffer>;
}

/** The part of JSON Schema that says what a cell or a row means. */
export interface ValueType {
  readonly type?: string;
  readonly format?: string;
  readonly enum?: readonly unknown[];
  readonly properties?: Record<string, ValueType>;
  readonly additionalProperties?: boolean | ValueType;
  readonly 'x-number'?: { readonly type: string };
}

export interface ReadRequest {
  /** The argument that named the file, for error replies. */
  readonly field: string;
  readonly options: ReadOptions;
  readonly limits: ReadLimits;
  /** The declared type of each row or item. Without it, text stays text. */
  readonly type?: ValueType;
  /** Set if the file is only described. Then the first of several sheets is read, and no cell is refused. */
  readonly isPreview?: boolean;
  /** Set by `describe` and `convert`. A column of numbers or quoted words is then a table, and not JSONL. */
  readonly prefersTable?: boolean;
  /** Who is reading. Callers take turns at the workers that read workbooks. */
  readonly principal?: string;
  readonly signal?: AbortSignal;
}

/** What `describe` tells about a file, besides its rows. */
export interface TableFacts {
  readonly encoding?: string;
  readonly sheet?: string;
  readonly sheets?: string[];
  readonly hidden_sheets?: string[];
}

export interface Table {
  /** They are complete once the rows have been read. */
  readonly facts: () => TableFacts;
  readonly header: Row;
  /** The rows below the header that are not empty, in batches. Each call reads them from the start. */
  rows(): AsyncIterable<readonly Row[]>;
}

export interface TableFormat {
  /** The options that only this format takes. */
  readonly options: readonly (keyof ReadOptions)[];
  /** What the files of this format start with, as `binaryKind` names it. Text has none. */
  readonly kind?: string;
  open(file: NamedFile, request: ReadRequest): Promise<Table>;
  /** The first batch holds the header alone. */
  write(rows: AsyncIterable<readonly Row[]>): AsyncIterable<Buffer | string>;
}

export function isBlank(cell: Cell | undefined): boolean {
  return cell === undefined || cell === null || (typeof cell === 'string' && cell.trim() === '');
}

/** The cell as a value with no declared type. */
export function plainValue(cell: Cell): PlainCell {
  if (typeof cell !== 'object' || cell === null) return cell;
  if ('date' in cell) return cell.date;
  if ('shown' in cell) return cell.shown;
  return 'error' in cell ? cell.error : `=${cell.formula}`;
}
