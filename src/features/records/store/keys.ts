import type { Session } from '../../../core/database/index.js';
import { RECORD_COLUMNS, type RecordRow } from './record-row.js';

export interface LaneKey {
  readonly lane_id: string;
  readonly key: string;
}

/** If two peers each create a record with the same key, both records stay. The key means the first in this order. */
const KEY_ORDER = 'r.created_at, r.id';

export const nameOfKey = ({ lane_id, key }: { lane_id: string; key: string | null }) => `${lane_id}/${key ?? ''}`;

/** Stops any other transaction from writing a key in these lanes. A key that is new has no row to lock. */
export async function lockLanesForKeys(db: Session, laneIds: readonly string[]): Promise<void> {
  for (const id of [...new Set(laneIds)].sort()) await db.lock(`keys/${id}`);
}

/** Locks keys, and gives the records that they mean, deleted ones too, by `nameOfKey`. */
export async function lockKeys(db: Session, keys: readonly LaneKey[]): Promise<Map<string, RecordRow>> {
  const [only, another] = keys;
  if (only && !another) {
    // Calls with one key each do not wait for one another, unless it is the same.
    await db.query('SELECT pg_advisory_xact_lock_shared(hashtext(current_schema()), hashtext($1))', [
      `keys/${only.lane_id}`,
    ]);
    await db.lock(`key/${nameOfKey(only)}`);
  } else {
    await lockLanesForKeys(
      db,
      keys.map(({ lane_id }) => lane_id),
    );
  }
  const rows = await db.query<RecordRow>(
    `SELECT ${RECORD_COLUMNS} FROM records r WHERE rid = ANY(ARRAY(
       SELECT (SELECT rid FROM records r WHERE lane_id = wanted.lane_id AND key = wanted.key COLLATE "C" ORDER BY ${KEY_ORDER} LIMIT 1)
       FROM unnest($1::uuid[], $2::text[]) wanted (lane_id, key)
     )) ORDER BY rid FOR NO KEY UPDATE`,
    [keys.map(({ lane_id }) => lane_id), keys.map(({ key }) => key)],
  );
  return new Map(rows.map((row) => [nameOfKey(row), row]));
}

/** The records that keys mean in these lanes, unless they are deleted. */
export function recordsWithKeys(db: Session, laneIds: readonly string[], keys: readonly string[]) {
  return db.lookup<{ rid: number; id: string; key: string }>(
    `SELECT rid, id, key FROM (
       SELECT DISTINCT ON (key, lane_id) rid, id, key, deleted FROM records r WHERE lane_id = ANY($1) AND key = ANY($2)
       ORDER BY key, lane_id, ${KEY_ORDER}
     ) first WHERE NOT deleted`,
    [laneIds, keys],
  );
}
