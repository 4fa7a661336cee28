import { Injectable } from '@nestjs/common';
import type { CallContext } from '../actions/index.js';
import { Installation } from '../database/index.js';
import { eventOf, Sealer, type AuditEvent, type EventRow } from '../trail/index.js';
import { ChainChecker } from './chain-checker.js';

const BATCH = 1000;

/** The sealed trail as a whole, for auditors. */
@Injectable()
export class Chain {
  constructor(
    private readonly sealer: Sealer,
    private readonly installation: Installation,
  ) {}

  async verify(call: CallContext) {
    const checker = new ChainChecker();
    for await (const events of this.batches(call, 0, await this.sealedEnd(call))) {
      for (const event of events) {
        const fault = checker.check(event);
        if (fault) return { valid: false, events: checker.events, first_bad_seq: checker.events + 1, fault };
      }
    }
    return { valid: true, events: checker.events };
  }

  /** JSONL, up to the end of the chain as it is now. */
  async export(call: CallContext, afterSeq: number): Promise<AsyncIterable<string>> {
    const batches = this.batches(call, afterSeq, await this.sealedEnd(call));
    return (async function* () {
      for await (const events of batches) yield events.map((event) => `${JSON.stringify(event)}\n`).join('');
    })();
  }

  /** Seals first, so that all that was acknowledged before this call is in. */
  private async sealedEnd({ db }: CallContext): Promise<number> {
    await this.sealer.sealPending(db);
    return (await db.first<{ seq: number | null }>('SELECT max(seq) AS seq FROM audit_events'))?.seq ?? 0;
  }

  /** A query for each batch, so that no connection is held while a client reads. */
  private async *batches(call: CallContext, afterSeq: number, lastSeq: number): AsyncIterable<AuditEvent[]> {
    const sql = `SELECT * FROM audit_events WHERE seq > $1 ORDER BY seq LIMIT ${BATCH}`;
    for (let after = afterSeq; after < lastSeq;) {
      call.signal.throwIfAborted();
      const rows = (await call.db.query<EventRow>(sql, [after])).filter(({ seq }) => Number(seq) <= lastSeq);
      yield rows.map((row) => eventOf(row, this.installation.id));
      after = rows.at(-1)?.seq ?? lastSeq;
    }
  }
}
