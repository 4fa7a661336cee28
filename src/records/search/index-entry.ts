import { createHash } from 'node:crypto';
import { nameOf } from './names.js';
import { termsOf } from './tokens.js';

/** What search needs to know of a live record. */
export interface SearchDocument {
  /** Rises in the order written. */
  readonly rid: number;
  readonly laneId: string;
  readonly thread: string | null;
  readonly content: string;
  /** Each is `label:value`. */
  readonly properties: readonly string[];
  readonly corrections: readonly string[];
}

/** A row of `search_documents`. */
export interface IndexEntry {
  readonly rid: number;
  readonly lane_id: string;
  readonly thread_key: string | null;
  readonly length: number;
  /** How often each term occurs. */
  readonly terms: Record<string, number>;
  readonly names: string[];
}

export function entryOf({ rid, laneId, thread, content, properties, corrections }: SearchDocument): IndexEntry {
  const values = properties.map((property) => termsOf(property.slice(property.indexOf(':') + 1)));
  const terms = [termsOf(content), ...values, ...corrections.map(termsOf)].flat();
  const frequencies = new Map<string, number>();
  for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + 1);
  return {
    rid,
    lane_id: laneId,
    thread_key: thread === null ? null : createHash('sha256').update(`${laneId}/${thread}`).digest('hex').slice(0, 32),
    length: terms.length,
    terms: Object.fromEntries(frequencies),
    names: [...new Set(values.flatMap(nameOf))],
  };
}
