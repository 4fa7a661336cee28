import { Injectable } from '@nestjs/common';
import { stateSchema } from '../../../core/admin/index.js';
import type { Session } from '../../../core/database/index.js';
import { backlogOf, LAST_SEQ, type QueuePosition } from './queue.js';

export interface WebhookState {
  delivered_seq: number;
  backlog: number;
  last_delivered_at: string | null;
  failures: number;
  last_error: string | null;
  next_attempt_at: string | null;
}

export const WEBHOOK_STATE = stateSchema<WebhookState>({
  delivered_seq: 'integer',
  backlog: 'integer',
  last_delivered_at: 'string | null',
  failures: 'integer',
  last_error: 'string | null',
  next_attempt_at: 'string | null',
});

/**
 * A webhook's state as the deliverer read it. The deliverer can save progress only while it holds the lease and the
 * revision is unchanged.
 */
export interface LeasedWebhook extends QueuePosition {
  readonly id: string;
  readonly name: string;
  readonly revision: number;
  readonly lease: string;
  readonly failures: number;
  readonly last_seq: number;
}

interface StateRow extends LeasedWebhook {
  readonly last_delivered_at: Date | null;
  readonly last_error: string | null;
  readonly next_attempt_at: Date | null;
}

const JOINED = 'webhooks JOIN webhook_states s ON webhook_id = id';
const STATES = `SELECT id, name, spec, s.*, ${LAST_SEQ} AS last_seq FROM ${JOINED}`;
const IS_DUE = `delivered_seq < ${LAST_SEQ} AND coalesce(next_attempt_at <= now(), true)`;
const HOLDS_LEASE = '(webhook_id, lease, revision) = ($1, $2, $3)';

const SINCE_SEQ_CHANGED = 'excluded.since_seq IS NOT NULL AND excluded.since_seq IS DISTINCT FROM s.since_seq';
const RESUME = `
  INSERT INTO webhook_states AS s (webhook_id, revision, since_seq, delivered_seq, after_position)
  SELECT id, revision, $2::bigint, coalesce($2, ${LAST_SEQ}),
    CASE WHEN $2 IS NULL THEN (SELECT coalesce(max(position), 0) FROM audit_trail) ELSE 0 END
  FROM webhooks WHERE name = $1
  ON CONFLICT (webhook_id) DO UPDATE SET
    revision = excluded.revision, since_seq = excluded.since_seq, next_attempt_at = NULL,
    delivered_seq = CASE WHEN ${SINCE_SEQ_CHANGED} THEN excluded.delivered_seq ELSE s.delivered_seq END,
    after_position = CASE WHEN ${SINCE_SEQ_CHANGED} THEN 0 ELSE s.after_position END,
    failures = CASE WHEN s.revision = excluded.revision THEN s.failures ELSE 0 END,
    last_error = CASE WHEN s.revision = excluded.revision THEN s.last_error END`;

/** Stores each webhook's delivery progress and failures. It uses the database clock, which all replicas share. */
@Injectable()
export class WebhookStateStore {
  async of(db: Session, names: readonly string[]): Promise<Map<string, WebhookState>> {
    const states = new Map<string, WebhookState>();
    for (const row of await db.query<StateRow>(`${STATES} WHERE name = ANY($1)`, [names])) {
      states.set(row.name, {
        delivered_seq: row.delivered_seq,
        backlog: await backlogOf(db, row, row.last_seq),
        last_delivered_at: row.last_delivered_at?.toISOString() ?? null,
        failures: row.failures,
        last_error: row.last_error,
        next_attempt_at: row.next_attempt_at?.toISOString() ?? null,
      });
    }
    return states;
  }

  /** Clears the retry delay of a webhook that was just saved. Sets its position if it is new or `since_seq` changed. */
  async resume(db: Session, name: string, sinceSeq?: number): Promise<void> {
    await db.execute(RESUME, [name, sinceSeq ?? null]);
  }

  /** Lists every webhook. `is_due` means that it is ready for delivery and no replica holds its lease. */
  survey(db: Session): Promise<{ id: string; is_due: boolean; revision: number }[]> {
    return db.query(
      `SELECT id, s.revision, ${IS_DUE} AND coalesce(leased_until < now(), true) AS is_due FROM ${JOINED}`,
    );
  }

  /** Returns `undefined` if the webhook has caught up, is waiting for a retry, or is not held under this lease. */
  findLeased(db: Session, id: string, lease: string): Promise<LeasedWebhook | undefined> {
    return db.first<LeasedWebhook>(`${STATES} WHERE (id, lease) = ($1, $2) AND ${IS_DUE}`, [id, lease]);
  }

  /** Advances past an event that was delivered, or past events that do not match the webhook's filters. */
  async advance(db: Session, { id, lease, revision }: LeasedWebhook, seq: number, delivered: boolean): Promise<void> {
    await db.execute(
      `UPDATE webhook_states SET delivered_seq = $4, failures = 0, last_error = NULL, next_attempt_at = NULL,
         last_delivered_at = CASE WHEN $5 THEN now() ELSE last_delivered_at END WHERE ${HOLDS_LEASE}`,
      [id, lease, revision, seq, delivered],
    );
  }

  /** Records a failure. It also advances to just before the failed event, so a retry does not scan earlier events. */
  async fail(
    db: Session,
    { id, lease, revision }: LeasedWebhook,
    seq: number,
    error: string,
    waitMs: number,
  ): Promise<void> {
    await db.execute(
      `UPDATE webhook_states SET delivered_seq = $4, failures = failures + 1, last_error = $5,
         next_attempt_at = now() + make_interval(secs => $6) WHERE ${HOLDS_LEASE}`,
      [id, lease, revision, seq - 1, error, waitMs / 1000],
    );
  }
}
