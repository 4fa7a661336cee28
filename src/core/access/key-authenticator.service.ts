import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '../config/index.js';
import { TtlCache, type Session } from '../database/index.js';
import { sha256 } from '../kernel/index.js';
import { type Credential, credentialOf, type KeyReference } from './credential.js';
import { KeyUsage } from './key-usage.service.js';
import type { KeyEntity } from './key.entity.js';
import { ProfileCache } from './profile-cache.service.js';
import { ADMIN_PROFILE } from './profile.js';

export const KEY_PREFIX = 'psk_';
const MAX_CACHED_KEYS = 10_000;
const ADMIN_KEY_ID = 'admin_key';

@Injectable()
export class KeyAuthenticator {
  private readonly keys = new LRUCache<string, TtlCache<KeyEntity | undefined>>({ max: MAX_CACHED_KEYS });
  private readonly adminKeyHash?: string;

  constructor(
    private readonly profiles: ProfileCache,
    private readonly usage: KeyUsage,
    { admin_key }: Settings,
  ) {
    this.adminKeyHash = admin_key && sha256(admin_key);
  }

  /** Whether the bearer token should be treated as a key. The key may still be invalid. */
  recognises(bearer: string): boolean {
    return bearer.startsWith(KEY_PREFIX) || sha256(bearer) === this.adminKeyHash;
  }

  /** Only hashes are compared, so the timing reveals nothing about a key. */
  byKey(db: Session, key: string): Promise<Credential | undefined> {
    const hash = sha256(key);
    return hash === this.adminKeyHash ? this.adminCredential(db) : this.stored(db, 'hash', hash);
  }

  async byReference(
    db: Session,
    { id, fingerprint }: KeyReference,
    { isUse = true } = {},
  ): Promise<Credential | undefined> {
    if (id !== ADMIN_KEY_ID) return this.stored(db, 'id', id, isUse);
    return this.adminKeyHash && fingerprint === this.referenceTo(id).fingerprint ? this.adminCredential(db) : undefined;
  }

  referenceTo(id: string): KeyReference {
    return id === ADMIN_KEY_ID ? { id, fingerprint: sha256(this.adminKeyHash ?? '').slice(0, 8) } : { id };
  }

  /** Call it in the transaction that revokes a key. */
  invalidate(db: Session): void {
    db.afterCommit(() => {
      this.keys.clear();
    });
  }

  private async adminCredential(db: Session): Promise<Credential | undefined> {
    return credentialOf({ principal: 'admin', keyId: ADMIN_KEY_ID }, [await this.profiles.named(db, ADMIN_PROFILE)]);
  }

  private async stored(
    db: Session,
    column: 'id' | 'hash',
    value: string,
    isUse = true,
  ): Promise<Credential | undefined> {
    let cached = this.keys.get(value);
    if (!cached) {
      const sql = `SELECT * FROM api_keys WHERE ${column} = $1 AND revoked_at IS NULL`;
      this.keys.set(value, (cached = new TtlCache((session) => session.first<KeyEntity>(sql, [value]))));
    }
    const key = await cached.get(db);
    if (!key) this.keys.delete(value);
    if (!key || (key.expires_at && key.expires_at.getTime() <= Date.now())) return undefined;

    if (isUse) this.usage.note(key.id);
    const { byId } = await this.profiles.get(db);
    const held = key.profile_ids.map((id) => byId.get(id));
    return credentialOf({ principal: key.principal, keyId: key.id, attributes: key.attributes ?? undefined }, held);
  }
}
