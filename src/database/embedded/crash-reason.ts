import { isJsonObject, messageOf } from '../../kernel/index.js';

/** Emscripten's numbers, which are not the operating system's. */
const FILE_ERRORS: Record<number, string> = {
  2: 'Permission denied',
  19: 'Disk quota exceeded',
  22: 'File too large',
  29: 'I/O error',
  51: 'No space left on device',
  69: 'Read-only file system',
};

/** PGlite's file system throws objects that have a number, and no message. */
export function crashReason(thrown: unknown): string {
  if (thrown instanceof Error || !isJsonObject(thrown) || typeof thrown.errno !== 'number') return messageOf(thrown);
  return FILE_ERRORS[thrown.errno] ?? `file system error ${thrown.errno}`;
}
