import { invalidArguments } from './common-errors.js';
import { isStorableText, jsonBytes, tryParseJson } from './json.js';

type CursorPart = string | number;
type PartsOf<Kinds> = { -readonly [K in keyof Kinds]: Kinds[K] extends 'integer' ? number : string };

/** Room for a reply's fields beside its list, the cursor among them. */
const ENVELOPE_BYTES = 1024;

export interface Page<Item> {
  items: Item[];
  next_cursor?: string;
}

export interface PageOptions<Row, Item> {
  readonly limit: number;
  /** The call's `replyBytes`. */
  readonly replyBytes: number;
  readonly view: (row: Row) => Item;
  /** Where the next page starts, if this row is the last of its page. */
  readonly position: (row: Row, index: number) => readonly CursorPart[];
}

/** Cuts a page from up to `limit + 1` rows. It stops early at the reply limit, but always holds one item. */
export function pageOf<Row, Item>(rows: readonly Row[], options: PageOptions<Row, Item>): Page<Item> {
  const items: Item[] = [];
  let bytes = ENVELOPE_BYTES;
  for (const row of rows.slice(0, options.limit)) {
    const item = options.view(row);
    bytes += jsonBytes(item) + 1;
    if (bytes > options.replyBytes && items.length > 0) break;
    items.push(item);
  }
  const last = rows[items.length - 1];
  if (last === undefined || items.length === rows.length) return { items };
  return { items, next_cursor: encodeCursor(options.position(last, items.length - 1)) };
}

export function encodeCursor(parts: readonly CursorPart[]): string {
  return Buffer.from(JSON.stringify(parts)).toString('base64url');
}

/** Reads a cursor that has parts of the given kinds, and refuses any other. */
export function decodeCursor<const Kinds extends readonly ('string' | 'integer')[]>(
  cursor: string | undefined,
  ...kinds: Kinds
): PartsOf<Kinds> | undefined {
  if (cursor === undefined) return undefined;
  const parts = tryParseJson(Buffer.from(cursor, 'base64url').toString());
  const fits = (part: unknown, index: number) =>
    kinds[index] === 'integer'
      ? Number.isSafeInteger(part) && (part as number) >= 0
      : typeof part === 'string' && isStorableText(part);
  if (Array.isArray(parts) && parts.length === kinds.length && parts.every(fits)) return parts as PartsOf<Kinds>;
  throw invalidArguments({ field: 'cursor', rule: 'format' });
}
