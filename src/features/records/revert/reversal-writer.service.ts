import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../../core/actions/index.js';
import { Installation } from '../../../core/database/index.js';
import { Trail } from '../../../core/trail/index.js';
import { RecordEvents, subjectOf } from '../records.declarations.js';
import { activeEntries } from '../store/entries.js';
import { IndexingService } from '../store/indexing.service.js';
import { JournalService } from '../store/journal.service.js';
import type { RecordRow } from '../store/record-row.js';
import { VersionWriter, type Change } from '../store/version-writer.service.js';
import { LinksService } from '../writing/links.service.js';
import type { RecordKey } from '../writing/record-access.service.js';
import type { Reversal } from './reversal.js';

/** A version from a peer has no expiry, so the expiry comes from the last local version. */
const BEFORE = `
  SELECT first.rid, content, properties, (
    SELECT expires_at FROM record_versions WHERE rid = first.rid AND seq < first.seq AND origin = $2 ORDER BY seq DESC LIMIT 1
  ) AS expires_at
  FROM json_to_recordset($1) first (rid bigint, seq bigint, parent text) JOIN record_versions ON id = first.parent COLLATE "C"`;

const LINKS = `
  SELECT l.id, l.rid, relation, json_build_object('rid', r.rid, 'id', r.id, 'lane_id', r.lane_id, 'deleted', r.deleted) AS to,
    EXISTS (
      SELECT FROM ${activeEntries('record_links')} twin
      WHERE twin.rid = l.rid AND twin.to_rid = l.to_rid AND twin.relation = l.relation AND twin.id <> ALL($2)
    ) AS stands
  FROM record_links l JOIN records r ON r.rid = l.to_rid WHERE l.id = ANY($1) OR l.id = ANY($2)`;

/** Writes reversals as new entries, so that the history stays. Their records must be locked. */
@Injectable()
export class ReversalWriter {
  constructor(
    private readonly versions: VersionWriter,
    private readonly journal: JournalService,
    private readonly links: LinksService,
    private readonly indexing: IndexingService,
    private readonly installation: Installation,
    private readonly trail: Trail,
  ) {}

  async write(call: CallContext, reversals: readonly Reversal[]): Promise<void> {
    const records = new Map(reversals.map(({ record }) => [record.rid, record]));
    const written = [
      ...(await this.writeVersions(call, reversals, records)),
      ...(await this.writeCorrections(call, reversals, records)),
      ...(await this.writeLinks(call, reversals, records)),
    ];
    const undone = reversals.flatMap((one) => one.undone.map(({ id }) => id));
    await call.db.execute('INSERT INTO reverted_entries SELECT unnest($1::text[])', [[...undone, ...written]]);
  }

  /** It keeps `records` up to date. */
  private async writeVersions(call: CallContext, reversals: readonly Reversal[], records: Map<number, RecordRow>) {
    const ids: string[] = [];
    const add = async (kind: 'update' | 'delete' | 'undelete', changes: Change[]) => {
      for (const { record, version_id } of await this.versions.add(call, kind, changes)) {
        records.set(record.rid, record);
        ids.push(version_id);
      }
    };
    const before = await call.db.query<Pick<RecordRow, 'rid' | 'content' | 'properties' | 'expires_at'>>(BEFORE, [
      JSON.stringify(reversals.flatMap(({ firstUpdate }) => firstUpdate ?? [])),
      this.installation.id,
    ]);
    await add(
      'update',
      before.map(({ rid, ...state }) => ({ ...state, record: recordIn(records, rid), note: 'Reverted.' })),
    );

    const flipped = reversals
      .filter(({ record, endsDeleted }) => record.deleted !== endsDeleted)
      .map(({ record }) => ({ record: recordIn(records, record.rid) }));
    // A record whose own time has passed meanwhile stays deleted.
    await add(
      'undelete',
      flipped.filter(({ record }) => record.deleted && !(record.expires_at && record.expires_at <= new Date())),
    );
    await add(
      'delete',
      flipped.filter(({ record }) => !record.deleted),
    );
    return ids;
  }

  private async writeCorrections(call: CallContext, reversals: readonly Reversal[], records: Map<number, RecordRow>) {
    const [toRestore, toCancel] = idsIn(reversals);
    const rows = await call.db.query<{ id: string; rid: number; content: string; written_at: Date }>(
      'SELECT id, rid, content, written_at FROM record_corrections WHERE id = ANY($1)',
      [[...toRestore, ...toCancel]],
    );
    const now = new Date();
    const entries = rows.map(({ id, rid, content, written_at }) => {
      const isRestored = toRestore.includes(id);
      // It keeps its time, and with that its rank among the others.
      const entry = isRestored
        ? { ...this.journal.stamp(call, 'cor', written_at), content }
        : { ...this.journal.stamp(call, 'ret', now), cancels: id };
      const event = isRestored ? RecordEvents.record_corrected : RecordEvents.correction_retracted;
      this.trail.append(call, event, {
        subject: subjectOf(recordIn(records, rid)),
        data: { correction_id: isRestored ? entry.id : id },
      });
      return { ...entry, rid };
    });
    await this.journal.append(call, 'record_corrections', entries, now);
    const corrected = [...new Set(rows.map(({ rid }) => recordIn(records, rid)))];
    await this.indexing.refresh(
      call,
      corrected.filter(({ deleted }) => !deleted),
    );
    return entries.map(({ id }) => id);
  }

  private async writeLinks(call: CallContext, reversals: readonly Reversal[], records: Map<number, RecordRow>) {
    const [toRestore, toCancel] = idsIn(reversals);
    const rows = await call.db.query<{ id: string; rid: number; relation: string; to: RecordKey; stands: boolean }>(
      LINKS,
      [toRestore, toCancel],
    );
    const links = rows
      .filter(({ id, stands }) => toCancel.includes(id) || !stands)
      .map(({ id, rid, to, relation }) => ({
        from: recordIn(records, rid),
        to,
        relation,
        cancels: toCancel.includes(id) ? id : undefined,
      }));
    return this.links.write(call, links);
  }
}

function idsIn(reversals: readonly Reversal[]): [toRestore: string[], toCancel: string[]] {
  return [reversals.flatMap(({ toRestore }) => toRestore), reversals.flatMap(({ toCancel }) => toCancel)];
}

function recordIn(records: ReadonlyMap<number, RecordRow>, rid: number): RecordRow {
  const record = records.get(rid);
  if (!record) throw new Error('A reversal names a record that is not locked.');
  return record;
}
