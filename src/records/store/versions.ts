import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../actions/index.js';
import { SqlValues, violates } from '../../database/index.js';
import { newId } from '../../kernel/index.js';
import { Trail } from '../../trail/index.js';
import { indexTermsOf } from '../properties.js';
import { RecordErrors } from '../record-errors.js';
import { RecordEvents, subjectOf } from '../record-events.js';
import { HIGHEST_VERSION, type VersionEntry, type VersionKind } from './entries.js';
import { Indexing } from './indexing.js';
import { Journal } from './journal.js';
import type { RecordRow } from './record-row.js';

const STATE = ['content', 'properties', 'terms', 'heads', 'version', 'highest_version', 'updated_at', 'deleted'];
const NEW_ROW = ['id', 'lane_id', 'source_type', 'thread', 'created_at', ...STATE].join(', ');

const EVENTS = {
  create: RecordEvents.record_created,
  update: RecordEvents.record_updated,
  delete: RecordEvents.record_deleted,
  undelete: RecordEvents.record_undeleted,
};

export type NewRecord = Pick<RecordRow, 'lane_id' | 'source_type' | 'thread' | 'content' | 'properties'>;

/** A locked record, and what is to change in it. */
export interface Change extends Partial<Pick<VersionEntry, 'content' | 'properties' | 'note'>> {
  readonly record: RecordRow;
}

export interface Written {
  readonly record: RecordRow;
  readonly event_id: string;
}

interface Step {
  readonly record: RecordRow;
  readonly entry: VersionEntry;
}

/** Writes versions, and with them all that must agree: the record's state, the search index and the trail. */
@Injectable()
export class Versions {
  constructor(
    private readonly journal: Journal,
    private readonly indexing: Indexing,
    private readonly trail: Trail,
  ) {}

  async create(call: CallContext, drafts: readonly NewRecord[]): Promise<Written[]> {
    const now = new Date();
    const blank = { rid: 0, created_at: now, updated_at: now, version: 0, highest_version: 0, deleted: false };
    const steps = drafts.map((draft) =>
      this.step(call, 'create', { record: { ...draft, ...blank, id: newId('sr'), heads: [] } }, now),
    );
    await this.insert(call, recordsOf(steps));
    for (const { record, entry } of steps) entry.rid = record.rid;
    return this.finish(call, 'create', steps, now);
  }

  async add(call: CallContext, kind: Exclude<VersionKind, 'create'>, changes: readonly Change[]): Promise<Written[]> {
    if (changes.length === 0) return [];
    const now = new Date();
    const steps = changes.map((change) => this.step(call, kind, change, now));
    this.save(call, recordsOf(steps));
    return this.finish(call, kind, steps, now);
  }

  /** Stores the rows of new records, in order, and fills in each `rid`. */
  async insert(call: CallContext, records: readonly RecordRow[]): Promise<void> {
    try {
      const rows = await call.db.query<Pick<RecordRow, 'id' | 'rid'>>(
        `INSERT INTO records (${NEW_ROW})
         SELECT ${NEW_ROW} FROM json_populate_recordset(NULL::records, $1) WITH ORDINALITY ORDER BY ordinality
         RETURNING id, rid`,
        [rowsOf(records)],
      );
      const rids = new Map(rows.map(({ id, rid }) => [id, rid]));
      for (const record of records) record.rid = rids.get(record.id) ?? 0;
    } catch (error) {
      throw violates(error, 'foreign_key', 'records_lane_fkey') ? RecordErrors.lane_not_found() : error;
    }
  }

  /** Stores the state of locked records. */
  save(call: CallContext, records: readonly RecordRow[]): void {
    // The list of rids keeps the planner to the index: it cannot tell how few rows the JSON holds.
    const sql = new SqlValues();
    call.db.defer(
      `UPDATE records r SET ${STATE.map((column) => `${column} = next.${column}`).join(', ')}
       FROM json_populate_recordset(NULL::records, ${sql.add(rowsOf(records))}) next
       WHERE r.rid = next.rid AND r.rid ${sql.oneOf(records.map(({ rid }) => rid))}`,
      sql.values,
    );
  }

  private step(call: CallContext, kind: VersionKind, change: Change, now: Date): Step {
    const { record: before, content = before.content, properties = before.properties, note } = change;
    const version = Math.min(before.highest_version + 1, HIGHEST_VERSION);
    const parents = kind === 'update' ? before.heads : [];
    const stamp = this.journal.stamp(call, 'ver', now);
    const entry = { ...stamp, rid: before.rid, kind, version, parents, content, properties, note };
    // A version written here takes all heads as its parents, so it is the only head.
    const state =
      kind === 'delete' || kind === 'undelete'
        ? { deleted: kind === 'delete' }
        : { content, properties, heads: [entry.id], version, updated_at: now };
    return { entry, record: { ...before, ...state, highest_version: version } };
  }

  private async finish(call: CallContext, kind: VersionKind, steps: readonly Step[], now: Date): Promise<Written[]> {
    const [entries, records] = [steps.map(({ entry }) => entry), recordsOf(steps)];
    await this.journal.append(call, 'record_versions', entries, now);
    if (kind === 'create') await this.indexing.add(call, records);
    else if (kind === 'delete') await this.indexing.remove(call, records);
    else await this.indexing.refresh(call, records);

    return steps.map(({ record, entry }) => {
      const data = { version: entry.version, version_id: entry.id };
      return { record, event_id: this.trail.append(call, EVENTS[kind], { subject: subjectOf(record), data }) };
    });
  }
}

function recordsOf(steps: readonly Step[]): RecordRow[] {
  return steps.map(({ record }) => record);
}

function rowsOf(records: readonly RecordRow[]): string {
  return JSON.stringify(records.map((record) => ({ ...record, terms: indexTermsOf(record.properties) })));
}
