import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../../core/actions/index.js';
import { Settings } from '../../../core/config/index.js';
import { Installation } from '../../../core/database/index.js';
import { Trail } from '../../../core/trail/index.js';
import { LaneCache } from '../lanes/lane-cache.service.js';
import { assertDeletionsEnabled, RecordEvents } from '../records.declarations.js';
import { RECORD_COLUMNS, type RecordRow } from '../store/record-row.js';
import { entriesOf, touchedBy, type Culprit } from './history.js';
import { ReversalWriter } from './reversal-writer.service.js';
import { reversalOf, type Reversal } from './reversal.js';
import type { RevertInput, RevertReport } from './revert.dto.js';

const BATCH = 100;

const eventsIn = (table: string) => `SELECT event_id, at, actor FROM ${table} WHERE type = 'records_read'`;
const READS = `
  SELECT actor->>'principal' AS principal, array_agg(DISTINCT m.id) AS sr_ids
  FROM audit_mentions m JOIN (${eventsIn('audit_events')} UNION ALL ${eventsIn('audit_pending')}) e USING (event_id)
  WHERE m.id = ANY($1) AND at >= $2 AND actor->>'principal' <> $3 GROUP BY 1 ORDER BY 1`;

/**
 * Takes back what one principal wrote. Each batch of records commits by itself and notes what it has undone, so a
 * revert that is cut off can be run again.
 */
@Injectable()
export class RevertService {
  constructor(
    private readonly lanes: LaneCache,
    private readonly writer: ReversalWriter,
    private readonly installation: Installation,
    private readonly trail: Trail,
    private readonly settings: Settings,
  ) {}

  async revert(call: CallContext, { principal, since, lanes, confirm = false }: RevertInput): Promise<RevertReport> {
    assertDeletionsEnabled(this.settings);
    const culprit = { principal, since, origin: this.installation.id };
    const touched = await touchedBy(call.db, culprit, (await this.lanes.of(call)).readableIds(lanes));
    const report: RevertReport = {
      confirmed: confirm,
      deleted: [],
      restored: [],
      conflicts: [],
      readers: [],
      reads: {},
    };
    for (let at = 0; at < touched.length; at += BATCH) {
      call.signal.throwIfAborted();
      const rids = touched.slice(at, at + BATCH).map(({ rid }) => rid);
      await call.db.transaction(() => this.revertBatch(call, culprit, rids, report));
    }

    const reads = await call.db.query<{ principal: string; sr_ids: string[] }>(READS, [
      touched.map(({ id }) => id),
      since,
      principal,
    ]);
    return {
      ...report,
      readers: reads.map((read) => read.principal),
      reads: Object.fromEntries(reads.map((read) => [read.principal, read.sr_ids])),
    };
  }

  private async revertBatch(call: CallContext, culprit: Culprit, rids: number[], report: RevertReport): Promise<void> {
    const locking = report.confirmed ? 'FOR NO KEY UPDATE' : '';
    const records = await call.db.query<RecordRow>(
      `SELECT ${RECORD_COLUMNS} FROM records r WHERE rid = ANY($1) ORDER BY rid ${locking}`,
      [rids],
    );
    const entries = await entriesOf(call.db, culprit, rids);
    const reversals: Reversal[] = [];
    for (const record of records) {
      const reversal = reversalOf(
        record,
        entries.filter(({ rid }) => rid === record.rid),
      );
      if (reversal === 'conflict') report.conflicts.push(record.id);
      else if (reversal) reversals.push(reversal);
    }
    for (const { record, endsDeleted } of reversals) (endsDeleted ? report.deleted : report.restored).push(record.id);
    if (!report.confirmed || reversals.length === 0) return;

    await this.writer.write(call, reversals);
    const { principal, since } = culprit;
    this.trail.append(call, RecordEvents.records_reverted, {
      subject: { principal },
      data: { since, records: reversals.length },
    });
  }
}
