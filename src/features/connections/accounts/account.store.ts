import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Keyring } from '../../../core/config/index.js';
import { Database, type Session } from '../../../core/database/index.js';
import { messageOf, sha256 } from '../../../core/kernel/index.js';
import { Trail, type Author } from '../../../core/trail/index.js';
import { AccountEvents, NotConnected } from './accounts.declarations.js';
import {
  ISSUER_TIMEOUT_SECONDS,
  refusalOf,
  UpstreamIssuer,
  type Issuer,
  type PersonalConnection,
  type Tokens,
} from './upstream-issuer.service.js';

const LEASE_SECONDS = ISSUER_TIMEOUT_SECONDS + 5;
const POLL_MS = 50;
/** With these, the issuer says that the person must connect again. The last two are GitHub's and Slack's. */
const ENDED = ['invalid_grant', 'bad_refresh_token', 'invalid_refresh_token'];
const OWN = 'WHERE person = $1 AND connection = $2';
const UNCHANGED = `${OWN} AND encrypted = $3`;

export interface AccountOwner {
  readonly person: string;
  readonly name: string;
  readonly connection: PersonalConnection;
}

interface Account {
  readonly issuer: Issuer;
  readonly tokens: Tokens;
  /** As it is stored. It changes with each write, so it also serves as a version. */
  readonly encrypted: string;
  readonly connected_at: Date;
}

/** Keeps each person's tokens for upstream services, encrypted, and refreshes them. */
@Injectable()
export class AccountStore {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly issuers: UpstreamIssuer,
    private readonly trail: Trail,
  ) {}

  async find(db: Session, owner: AccountOwner): Promise<Account | undefined> {
    const sql = `SELECT encrypted, connected_at FROM upstream_accounts ${OWN}`;
    const [row] = await db.lookup<Pick<Account, 'encrypted' | 'connected_at'>>(sql, [owner.person, owner.name]);
    const json = row && this.keyring.decrypt(purposeOf(owner), row.encrypted);
    return json ? { ...(JSON.parse(json) as Pick<Account, 'issuer' | 'tokens'>), ...row } : undefined;
  }

  async connect(author: Author, owner: AccountOwner, issuer: Issuer, tokens: Tokens): Promise<void> {
    await author.db.execute(
      `INSERT INTO upstream_accounts VALUES ($1, $2, $3, now())
       ON CONFLICT (person, connection) DO UPDATE SET encrypted = $3, connected_at = now(), leased_until = NULL`,
      [owner.person, owner.name, this.encrypt(owner, issuer, tokens)],
    );
    this.trail.append(author, AccountEvents.account_connected, {
      subject: { connection: owner.name, person: owner.person },
    });
  }

  /** With `encrypted`, only if the account has not been connected again meanwhile. */
  async disconnect(
    author: Author,
    { person, name }: Omit<AccountOwner, 'connection'>,
    encrypted?: string,
  ): Promise<boolean> {
    const sql = `DELETE FROM upstream_accounts ${OWN} AND encrypted = coalesce($3, encrypted)`;
    if ((await author.db.execute(sql, [person, name, encrypted ?? null])) === 0) return false;
    this.trail.append(author, AccountEvents.account_disconnected, { subject: { connection: name, person } });
    return true;
  }

  /** A refresh token may work only once. So one caller takes a lease and refreshes, while the others wait for it. */
  async accessToken(owner: AccountOwner, refused?: string): Promise<string> {
    const db = this.database.session();
    const deadline = Date.now() + 2 * LEASE_SECONDS * 1000;
    while (Date.now() < deadline) {
      const account = await this.find(db, owner);
      if (!account) throw new NotConnected();
      const { access, refresh, renewAt = Infinity, expiresAt = Infinity } = account.tokens;
      const usable = access !== refused && Date.now() < expiresAt ? access : undefined;
      if (usable && (Date.now() < renewAt || !refresh)) return usable;
      if (!refresh) throw new NotConnected();

      const lease = `UPDATE upstream_accounts SET leased_until = now() + interval '${LEASE_SECONDS} seconds'
        ${UNCHANGED} AND coalesce(leased_until < now(), true)`;
      if ((await db.execute(lease, [owner.person, owner.name, account.encrypted])) > 0)
        return this.refresh(db, owner, account, usable);
      if (usable) return usable;
      await setTimeout(POLL_MS);
    }
    throw new Error("The person's token could not be refreshed in time.");
  }

  private async refresh(
    db: Session,
    owner: AccountOwner,
    { issuer, tokens, encrypted }: Account,
    usable?: string,
  ): Promise<string> {
    const release = (next: string) =>
      db.execute(`UPDATE upstream_accounts SET encrypted = $4, leased_until = NULL ${UNCHANGED}`, [
        owner.person,
        owner.name,
        encrypted,
        next,
      ]);
    let fresh: Tokens;
    try {
      fresh = await this.issuers.refresh(owner.connection, issuer, tokens.refresh ?? '');
    } catch (error) {
      const code = refusalOf(error);
      if (ENDED.includes(code ?? '')) {
        const actor = { principal: 'purser:oauth', profile: null, key_id: null };
        await db.transaction(() => this.disconnect({ db, actor }, owner, encrypted));
        throw new NotConnected();
      }
      await release(encrypted);
      if (usable) return usable;
      // eslint-disable-next-line preserve-caught-error -- the cause may quote a token
      throw new Error(`The issuer did not refresh the person's token: ${code ?? messageOf(error)}`);
    }
    await release(this.encrypt(owner, issuer, fresh));
    return fresh.access;
  }

  private encrypt(owner: AccountOwner, issuer: Issuer, tokens: Tokens): string {
    return this.keyring.encrypt(purposeOf(owner), JSON.stringify({ issuer, tokens }));
  }
}

/** If the connection gets another host or client, its old tokens cannot be decrypted, so they are not sent there. */
function purposeOf({ person, name, connection: { url = '', auth } }: AccountOwner): string {
  return `upstream account ${sha256(JSON.stringify([person, name, new URL(url).origin, auth.client_id]))}`;
}
