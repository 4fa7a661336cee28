import { ExactNumber, isJsonObject, jsonBytes } from '../../core/kernel/index.js';
import { WholeFile, type CommandResult, type Table } from '../tools/index.js';

/** JSON serialization is recursive, and overflows the stack at a few thousand levels. */
const MAX_DEPTH = 1000;
/** Common clients reject a reply over 48 KiB. The last 1 KiB is reserved for the call's id and timings. */
const MAX_RESULT_BYTES = 47 * 1024;
/** The maximum size of one entry under `tables`: its names and hashes, and for a table its first rows. */
const ENTRY_BYTES = { file: 700, table: 2750 };

type Tables = Record<string, Table | WholeFile>;

/** Whether an upstream response is nested too deeply to be stored. */
export function isTooDeep(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber || value instanceof WholeFile)
    return false;
  const parts: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return levelsLeft === 0 || parts.some((part) => isTooDeep(part, levelsLeft - 1));
}

/** Builds the result of an upstream call. A `detail` that does not fit in the reply becomes a table of one row. */
export function fitReply(detail: object, tables: Tables): CommandResult {
  const sizes = Object.values(tables).map((table) => ENTRY_BYTES[table instanceof WholeFile ? 'file' : 'table']);
  const remainingBytes = sizes.reduce((left, size) => left - size, MAX_RESULT_BYTES);
  // The JSON round trip turns each long number into a string of its digits.
  if (jsonBytes(detail) <= Math.max(remainingBytes, ENTRY_BYTES.table))
    return { detail: JSON.parse(JSON.stringify(detail)) as object, tables };
  const taken = new Set(Object.keys(tables).map((name) => name.toLowerCase()));
  let name = 'detail';
  for (let count = 2; taken.has(name); count++) name = `detail_${count}`;
  return { detail: {}, tables: { ...tables, [name]: [detail] } };
}

/** Whether every value in a response is in a named field. A mask hides values only by their field's name. */
export function hasFields(data: unknown): boolean {
  return Array.isArray(data) ? data.every(isJsonObject) : isJsonObject(data);
}
