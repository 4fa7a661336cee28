import { randomFillSync } from 'node:crypto';

const pool = Buffer.alloc(4096);
let used = pool.length;

/** Returns random bytes as hex. They come from a buffer, because a system call for each id would slow every write. */
export function randomHex(bytes: number): string {
  if (used + bytes > pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += bytes;
  return pool.toString('hex', used - bytes, used);
}

/** An id such as `sr_019b…`: the time, so that new rows stay together in an index, then 80 random bits. */
export function newId(prefix: string): string {
  return `${prefix}_${Date.now().toString(16).padStart(12, '0')}${randomHex(10)}`;
}

export const UUID = /^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/;

/** The name of a unit, a command or a table. It has no dot or slash, because file names and grants contain it. */
export const NAME = /^[A-Za-z0-9_-]{1,64}$/;
