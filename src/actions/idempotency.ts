import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Jobs } from '../database/index.js';
import { canonicalJson, Errors, sha256 } from '../kernel/index.js';
import type { CallContext } from './call-context.js';

const KEPT_FOR = "interval '24 hours'";
const SWEEP_MS = 10 * 60 * 1000;
const ONE_KEY = 'principal = $1 AND profile_id = $2 AND key = $3';

export interface Attempt {
  /** All that makes two calls the same one. */
  readonly input: unknown;
  /** Fields of the reply that a replay leaves out. */
  readonly secrets?: readonly string[];
}

@Injectable()
export class Idempotency implements OnModuleInit {
  constructor(private readonly jobs: Jobs) {}

  onModuleInit(): void {
    this.jobs.every('idempotency-sweep', SWEEP_MS, (db) =>
      db.execute(`DELETE FROM idempotency_keys WHERE created_at < now() - ${KEPT_FOR}`),
    );
  }

  /** Whether the call's key has had its effect, so that `once` will not run the work. */
  async isBound({ db, caller, profileId, idempotencyKey }: CallContext): Promise<boolean> {
    if (idempotencyKey === undefined) return false;
    const sql = `SELECT FROM idempotency_keys WHERE ${ONE_KEY} AND created_at >= now() - ${KEPT_FOR}`;
    return (await db.first(sql, [caller.principal, profileId, idempotencyKey])) !== undefined;
  }

  /**
   * Runs the work in a transaction, unless the call's key has had its effect: then it returns the first reply.
   * The key's row is part of that transaction, so a twin call waits for it, and a refusal leaves the key free.
   */
  once<Reply extends object>(call: CallContext, attempt: Attempt, work: () => Promise<Reply>): Promise<Reply> {
    const { db, idempotencyKey } = call;
    if (idempotencyKey === undefined) return db.transaction(work);

    const key = [call.caller.principal, call.profileId, idempotencyKey];
    const fingerprint = sha256(canonicalJson([call.action, attempt.input]));
    return db.transaction(async () => {
      const taken = await db.execute(
        `INSERT INTO idempotency_keys AS known (principal, profile_id, key, fingerprint) VALUES ($1, $2, $3, $4)
         ON CONFLICT (principal, profile_id, key) DO UPDATE SET fingerprint = $4, reply = NULL, created_at = now()
         WHERE known.created_at < now() - ${KEPT_FOR}`,
        [...key, fingerprint],
      );
      if (taken === 0) {
        const sql = `SELECT fingerprint, reply FROM idempotency_keys WHERE ${ONE_KEY}`;
        const first = await db.first<{ fingerprint: string; reply: Reply }>(sql, key);
        if (first?.fingerprint !== fingerprint) throw Errors.idempotency_conflict();
        return first.reply;
      }

      const reply = await work();
      const kept = Object.entries({ ...reply }).filter(([field]) => !attempt.secrets?.includes(field));
      const stored = JSON.stringify(Object.fromEntries(kept));
      await db.execute(`UPDATE idempotency_keys SET reply = $4 WHERE ${ONE_KEY}`, [...key, stored]);
      return reply;
    });
  }
}
