import { Injectable } from '@nestjs/common';
import type { AdapterPayload } from 'oidc-provider';
import { GrantStore } from '../../core/access/index.js';
import { Keyring } from '../../core/config/index.js';
import { Database, Job, Session } from '../../core/database/index.js';
import { sha256 } from '../../core/kernel/index.js';

const PURPOSE = 'oauth record';
/** The limit for each kind of record that can be created without a credential. The oldest are deleted first. */
export const MAX_ANONYMOUS_RECORDS = 1000;
const ANONYMOUS_KINDS = ['Client', 'Interaction', 'ReplayDetection'];
const UNUSED_CLIENT_SECONDS = 86_400;
export const IDLE_DAYS = 365;

const UPSERT = `
  INSERT INTO oauth_records (hash, kind, encrypted, grant_id, anonymous, expires_at)
  VALUES ($1, $2, $3, $4, $5, now() + make_interval(secs => $6))
  ON CONFLICT (hash, kind) DO UPDATE SET encrypted = $3`;
const TRIM = `
  DELETE FROM oauth_records WHERE kind = $1 AND hash = ANY(ARRAY(
    SELECT hash FROM oauth_records WHERE kind = $1 AND anonymous AND expires_at < (
      SELECT expires_at FROM oauth_records WHERE kind = $1 AND anonymous
      ORDER BY expires_at DESC OFFSET ${MAX_ANONYMOUS_RECORDS - 1} LIMIT 1)
    FOR UPDATE SKIP LOCKED))`;

/** Stores the OAuth library's records. An id is often the token itself, so only its hash is kept. */
@Injectable()
export class OauthRecordStore {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly grants: GrantStore,
  ) {}

  /** A used refresh token is kept for 30 days, so that its reuse is noticed. A grant with no token left is deleted. */
  @Job({ name: 'oauth-sweep', everySeconds: 60 * 60 })
  async sweep(db: Session): Promise<void> {
    await db.execute("DELETE FROM oauth_records WHERE expires_at < now() OR consumed_at < now() - interval '30 days'");
    await db.execute(
      `DELETE FROM agent_grants g WHERE expires_at < now()
         OR (created_at < now() - interval '1 hour' AND NOT EXISTS (SELECT FROM oauth_records WHERE grant_id = g.id))`,
    );
  }

  async upsert(kind: string, id: string, { jti: _id, ...payload }: AdapterPayload, seconds = UNUSED_CLIENT_SECONDS) {
    const db = this.database.session();
    const isAnonymous = ANONYMOUS_KINDS.includes(kind);
    const encrypted = this.keyring.encrypt(PURPOSE, JSON.stringify(payload));
    await db.execute(UPSERT, [sha256(id), kind, encrypted, isAnonymous ? null : payload.grantId, isAnonymous, seconds]);
    if (isAnonymous) await db.execute(TRIM, [kind]);
    else if (kind !== 'AccessToken') await this.keepClient(db, payload.clientId ?? '');
  }

  async find(kind: string, id: string): Promise<AdapterPayload | undefined> {
    const row = await this.database
      .session()
      .first<{ encrypted: string; consumed: boolean }>(
        'SELECT encrypted, consumed_at IS NOT NULL AS consumed FROM oauth_records WHERE (hash, kind) = ($1, $2) AND expires_at > now()',
        [sha256(id), kind],
      );
    const json = row && this.keyring.decrypt(PURPOSE, row.encrypted);
    if (!json) return undefined;
    return {
      ...(JSON.parse(json) as AdapterPayload),
      ...(kind !== 'Client' && { jti: id }),
      ...(row.consumed && { consumed: true }),
    };
  }

  /** Returns false if it was used already. The library's own check would accept two requests that arrive together. */
  async consume(kind: string, id: string): Promise<boolean> {
    const db = this.database.session();
    const [key, where] = [[sha256(id), kind], 'WHERE (hash, kind) = ($1, $2)'];
    if ((await db.execute(`UPDATE oauth_records SET consumed_at = now() ${where} AND consumed_at IS NULL`, key)) > 0)
      return true;
    const used = await db.first<{ grant_id: string }>(`SELECT grant_id FROM oauth_records ${where}`, key);
    if (used) await this.endGrant(used.grant_id, 'reused');
    return false;
  }

  async destroy(kind: string, id: string): Promise<void> {
    await this.database
      .session()
      .execute('DELETE FROM oauth_records WHERE (hash, kind) = ($1, $2)', [sha256(id), kind]);
  }

  async endGrant(id: string, reason: 'reused' | 'by_client'): Promise<void> {
    const db = this.database.session();
    const actor = { principal: 'purser:oauth', profile: null, key_id: null };
    await db.transaction(() => this.grants.revoke({ db, actor }, id, reason));
  }

  private async keepClient(db: Session, clientId: string): Promise<void> {
    await db.execute(
      `UPDATE oauth_records SET anonymous = false, expires_at = now() + interval '${IDLE_DAYS} days' WHERE (hash, kind) = ($1, 'Client')`,
      [sha256(clientId)],
    );
  }
}
