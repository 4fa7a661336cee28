import { Injectable } from '@nestjs/common';
import type { Session } from '../../../core/database/index.js';
import { RETENTION, Trail, type AuditEvent } from '../../../core/trail/index.js';
import { chainBroken, VerificationEvents } from '../audit.declarations.js';
import type { Reader } from '../chain.service.js';
import { ChainChecker } from '../verifier/chain-checker.js';
import { ARCHIVE_LOCK, SegmentStore, type Segment } from './segment.store.js';

const BATCH_EVENTS = 2000;

const ERASE = `
  WITH erased AS (
    UPDATE audit_events SET data = NULL, salt = NULL WHERE seq > $1 AND seq <= $2 AND data IS NOT NULL RETURNING event_id
  ), unmentioned AS (
    DELETE FROM audit_mentions WHERE event_id = ANY(ARRAY(SELECT event_id FROM erased))
  ), noted AS (
    INSERT INTO audit_expiry (through_seq) VALUES ($2) ON CONFLICT (single) DO UPDATE SET through_seq = $2
  ) SELECT count(*) AS events FROM erased`;

/**
 * Returns the `seq` of the last old event after `afterSeq`, and stops at the first event that is too young. So an event
 * with a wrong time can delay retention, but cannot make another event expire early.
 */
export async function lastOlderThan(db: Session, cutoff: Date, afterSeq: number, limit: number): Promise<number> {
  const row = await db.first<{ seq: number | null }>(
    `SELECT coalesce(min(seq) FILTER (WHERE at >= $2) - 1, max(seq)) AS seq
     FROM (SELECT seq, at FROM audit_events WHERE seq > $1 ORDER BY seq LIMIT $3) next`,
    [afterSeq, cutoff, limit],
  );
  return row?.seq ?? afterSeq;
}

/** Erases the data of old events, in the database and in the archive. One event accounts for each batch. */
@Injectable()
export class DataExpiry {
  constructor(
    private readonly segments: SegmentStore,
    private readonly trail: Trail,
  ) {}

  async expire({ db, signal }: Reader, cutoff: Date): Promise<void> {
    while (!signal.aborted && (await db.transaction(() => this.eraseBatch(db, cutoff))));
    const sql = 'SELECT * FROM audit_segments WHERE events_with_data > 0 AND newest_at < $1 ORDER BY last_seq';
    for (const segment of await db.query<Segment>(sql, [cutoff])) {
      signal.throwIfAborted();
      await this.rewrite(db, segment);
    }
  }

  /** Returns whether there was anything to do. */
  private async eraseBatch(db: Session, cutoff: Date): Promise<boolean> {
    await db.lock(ARCHIVE_LOCK);
    const after = (await db.first<{ through_seq: number }>('SELECT through_seq FROM audit_expiry'))?.through_seq ?? 0;
    const last = await lastOlderThan(db, cutoff, after, BATCH_EVENTS);
    if (last <= after) return false;
    const erased = await db.first<{ events: number }>(ERASE, [after, last]);
    if (erased?.events) this.record(db, last, erased.events);
    return true;
  }

  private async rewrite(db: Session, segment: Segment): Promise<void> {
    const staged = await this.segments.stage(
      withoutData(this.segments.read(db, segment), segment),
      () => segment.checkpoint,
    );
    const isSaved = await db.transaction(async () => {
      await db.lock(ARCHIVE_LOCK);
      if ((await this.segments.holding(db, segment.last_seq))?.file_id !== segment.file_id) return false;
      await this.segments.save(db, staged);
      this.record(db, segment.last_seq, segment.events_with_data);
      return true;
    });
    if (!isSaved) await this.segments.discard(staged);
  }

  private record(db: Session, throughSeq: number, events: number): void {
    const subject = { through_seq: String(throughSeq), events: String(events) };
    this.trail.append({ db, actor: RETENTION }, VerificationEvents.event_data_expired, { subject });
  }
}

/** It checks the events first, because an edit of their data could not be seen afterwards. */
async function* withoutData(batches: AsyncIterable<AuditEvent[]>, { first_seq, checkpoint }: Segment) {
  let checker: ChainChecker | undefined;
  for await (const events of batches) {
    for (const event of events) {
      checker ??= new ChainChecker({ from: { seq: first_seq - 1, hash: String(event.prev_hash) } });
      const finding = checker.check(event);
      if (finding) throw chainBroken(finding);
    }
    yield events.map((event) => ({ ...event, data: null, salt: null }));
  }
  if (checker?.head.hash !== checkpoint.hash) throw chainBroken({ seq: checkpoint.seq, fault: 'rebuilt' });
}
