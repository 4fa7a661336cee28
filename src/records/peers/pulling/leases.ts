import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '../../../database/index.js';

/** Short, and renewed often, so that a replica that dies holds a peer up for only this long. */
const UNTIL = "now() + interval '6 seconds'";
const RENEW_EVERY_MS = 2000;

/** Keeps replicas from pulling one peer at once, with no connection held. A lease that lapses costs only double work. */
@Injectable()
export class Leases {
  constructor(private readonly database: Database) {}

  /** Runs the work, unless the peer is being pulled or is gone. */
  async holding<Result>(peerId: string, work: () => Promise<Result>): Promise<Result | undefined> {
    const lease = [peerId, randomUUID()];
    const taken = await this.database.session().execute(
      `INSERT INTO peer_states (peer_id, lease, leased_until) SELECT id, $2, ${UNTIL} FROM peers WHERE id = $1 FOR KEY SHARE
       ON CONFLICT (peer_id) DO UPDATE SET lease = $2, leased_until = ${UNTIL}
       WHERE peer_states.lease IS NULL OR peer_states.leased_until < now()`,
      lease,
    );
    if (taken === 0) return undefined;

    const renewal = setInterval(() => void this.set(lease, `leased_until = ${UNTIL}`), RENEW_EVERY_MS);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      await this.set(lease, 'lease = NULL, leased_until = NULL');
    }
  }

  private async set(lease: string[], columns: string): Promise<void> {
    try {
      await this.database
        .session()
        .execute(`UPDATE peer_states SET ${columns} WHERE (peer_id, lease) = ($1, $2)`, lease);
    } catch {
      // Without the database, the lease lapses by itself.
    }
  }
}
