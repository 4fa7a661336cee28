import { QueryFailedError } from 'typeorm';
import { codeOf, messageOf, Unavailable } from '../kernel/index.js';

/** The database is temporarily unavailable. A later retry may succeed. */
export class DatabaseUnavailable extends Unavailable {
  override readonly name = 'DatabaseUnavailable';
}

/** SQLSTATEs for connection errors, lack of resources, shutdowns, I/O errors, a standby, and transaction conflicts. */
const TRANSIENT_STATES = /^(?:08|53|57P|58|25006|40001|40P01)/;

/** Wraps a transient driver error in `DatabaseUnavailable`. Errors caused by the query itself pass through. */
export function classify(error: unknown): unknown {
  const code = codeOf(error) ?? '';
  const isTransient =
    (TRANSIENT_STATES.test(code) && code !== '08P01') ||
    /^E[A-Z_]+$/.test(code) ||
    (code === '' && /^Connection terminated|not queryable$/.test(messageOf(error)));
  return isTransient ? new DatabaseUnavailable(messageOf(error), { cause: error }) : error;
}

function driverErrorOf(error: unknown): unknown {
  return error instanceof QueryFailedError ? error.driverError : error;
}

export function isUnavailable(error: unknown): boolean {
  return driverErrorOf(error) instanceof Unavailable;
}

const VIOLATIONS = { unique: ['23505'], foreign_key: ['23503', '23001'], not_null: ['23502'] };

/** Whether a query failed on a constraint of that kind and, if one is given, that name. */
export function violates(error: unknown, kind: keyof typeof VIOLATIONS, constraint?: string): boolean {
  const cause = driverErrorOf(error);
  if (!VIOLATIONS[kind].includes(codeOf(cause) ?? '')) return false;
  return constraint === undefined || (cause as { constraint?: string }).constraint === constraint;
}

export class DatabaseNotOpen extends Error {}
