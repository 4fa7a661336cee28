import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '../../config/index.js';
import { TtlCache, type Session } from '../../database/index.js';
import { defineEvents, newId, sha256 } from '../../kernel/index.js';
import { Trail, type Author } from '../../trail/index.js';
import type { CredentialReference } from '../credential.js';

const MAX_CACHED_TOKENS = 10_000;
/** What the OAuth library's opaque tokens look like. */
const TOKEN = /^[\w-]{43}$/;
const IS_LIVE = 'coalesce(g.expires_at > now(), true)';

export const GrantEvents = defineEvents({
  grant_created: 'A person let an agent act for them.',
  grant_revoked: "An agent's grant ended. `reason` says why.",
});

/** A person's consent that a client's agent acts for them, under one profile. */
export interface Grant {
  readonly id: string;
  /** The agent's own principal, which differs from the person's. */
  readonly principal: string;
  readonly person: string;
  readonly holder: CredentialReference;
  readonly profile_id: string;
  readonly client_id: string;
  readonly client_name: string;
  readonly redirect_host: string;
  readonly created_at: Date;
  readonly expires_at: Date | null;
}

type TokenGrant = Grant & { readonly token_expires_at: Date };

@Injectable()
export class GrantStore {
  private readonly byToken = new LRUCache<string, TtlCache<TokenGrant | undefined>>({ max: MAX_CACHED_TOKENS });

  constructor(
    private readonly trail: Trail,
    private readonly settings: Settings,
  ) {}

  /** The agent's principal is the same for each grant of one person to one client. */
  async create(author: Author, fields: Omit<Grant, 'id' | 'principal' | 'created_at'>) {
    const { person, client_id, client_name, redirect_host, expires_at } = fields;
    const grant = {
      ...fields,
      id: newId('grant'),
      principal: `agent:${sha256(`${person}\n${client_id}`).slice(0, 24)}`,
    };
    const row = JSON.stringify({ ...grant, created_at: new Date() });
    await author.db.execute('INSERT INTO agent_grants SELECT * FROM json_populate_record(NULL::agent_grants, $1)', [
      row,
    ]);
    const data = { client_id, client_name, redirect_host, expires_at: expires_at?.toISOString() };
    this.trail.append(author, GrantEvents.grant_created, {
      subject: { grant_id: grant.id, principal: grant.principal },
      data,
    });
    return grant;
  }

  async find(db: Session, id: string): Promise<Grant | undefined> {
    if (!this.settings.oauth.enabled) return undefined;
    return db.first(`SELECT * FROM agent_grants g WHERE id = $1 AND ${IS_LIVE}`, [id]);
  }

  /** It is cached as a key is, so that checking it costs no more. The caller checks the two expiry times. */
  async ofToken(db: Session, token: string, hash: string): Promise<TokenGrant | undefined> {
    if (!this.settings.oauth.enabled || !TOKEN.test(token)) return undefined;
    const sql = `SELECT g.*, r.expires_at AS token_expires_at FROM oauth_records r JOIN agent_grants g ON g.id = grant_id
      WHERE hash = $1 AND kind = 'AccessToken'`;
    let cached = this.byToken.get(hash);
    if (!cached) this.byToken.set(hash, (cached = new TtlCache((session) => session.first<TokenGrant>(sql, [hash]))));
    const grant = await cached.get(db);
    if (!grant) this.byToken.delete(hash);
    return grant;
  }

  /** Newest first. Without a person, those of everyone. */
  page(db: Session, person: string | undefined, before: string | undefined, count: number): Promise<Grant[]> {
    return db.query(
      `SELECT * FROM agent_grants g WHERE ${IS_LIVE} AND person = coalesce($1, person) AND coalesce(id < $2, true)
       ORDER BY id DESC LIMIT $3`,
      [person ?? null, before ?? null, count],
    );
  }

  /** Its codes and tokens go with it. Call it in a transaction. */
  async revoke(author: Author, id: string, reason: string, person?: string): Promise<boolean> {
    const sql = 'DELETE FROM agent_grants WHERE id = $1 AND person = coalesce($2, person) RETURNING *';
    const grant = await author.db.first<Grant>(sql, [id, person ?? null]);
    if (!grant) return false;
    const subject = { grant_id: id, principal: grant.principal, person: grant.person };
    this.trail.append(author, GrantEvents.grant_revoked, { subject, data: { reason } });
    author.db.afterCommit(() => {
      this.byToken.clear();
    });
    return true;
  }
}
