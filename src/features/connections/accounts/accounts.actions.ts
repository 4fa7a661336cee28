import { randomBytes } from 'node:crypto';
import { Injectable, UseGuards } from '@nestjs/common';
import { MaxLength } from 'class-validator';
import { Action, CallContext, FOR_PEOPLE, PersonGuard } from '../../../core/actions/index.js';
import { Keyring, Log, Settings } from '../../../core/config/index.js';
import { encodeComponent, Errors, invalidArguments, messageOf, sha256 } from '../../../core/kernel/index.js';
import { Doc, IsId, Secret } from '../../../core/schema/index.js';
import { AccountStore, type AccountOwner } from './account.store.js';
import { AccountErrors } from './accounts.declarations.js';
import { isPersonal, refusalOf, UpstreamIssuer } from './upstream-issuer.service.js';

const ATTEMPT_MS = 15 * 60_000;
const withIssuer = { ...FOR_PEOPLE, effect: 'overwrite', transaction: 'own', openWorld: true } as const;

class AccountInput {
  @IsId()
  connection!: string;
}

class AnswerInput extends AccountInput {
  @Doc('The query of the URL that the issuer has sent the browser back to.')
  @MaxLength(8000)
  @Secret()
  query!: string;
}

/** Lets a person connect their own accounts. The issuer redirects to the console, which then calls `finish`. */
@Injectable()
@UseGuards(PersonGuard)
export class AccountsActions {
  constructor(
    private readonly accounts: AccountStore,
    private readonly issuers: UpstreamIssuer,
    private readonly keyring: Keyring,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  @Action({
    ...FOR_PEOPLE,
    name: 'accounts.list',
    summary: 'List the `per_user` connections, and since when you are connected to each.',
    effect: 'read',
    route: 'GET /accounts',
  })
  async list(call: CallContext) {
    const accounts = [];
    for (const [name, connection] of Object.entries(this.settings.connections)) {
      if (!isPersonal(connection)) continue;
      const account = await this.accounts.find(call.db, this.ownerOf(call, name));
      accounts.push({
        connection: name,
        scopes: connection.auth.scopes ?? [],
        connected_at: account?.connected_at.toISOString() ?? null,
      });
    }
    return { accounts };
  }

  @Action({
    ...withIssuer,
    name: 'accounts.begin',
    summary: 'Get the URL at which you let Purser use your account.',
    route: 'POST /accounts/:connection/begin',
  })
  begin(call: CallContext, input: AccountInput) {
    const owner = this.ownerOf(call, input.connection);
    return this.atIssuer(owner, async () => {
      const verifier = randomBytes(32).toString('base64url');
      const state = this.keyring.encrypt(statePurposeOf(owner), `${verifier} ${Date.now() + ATTEMPT_MS}`);
      const request = { redirect_uri: redirectOf(call, owner), state, verifier };
      return {
        url: await this.issuers.authorizationUrl(owner.connection, await this.issuers.find(owner.connection), request),
      };
    });
  }

  @Action({
    ...withIssuer,
    name: 'accounts.finish',
    summary: "Connect your account, with the issuer's answer to a request that you began.",
    route: 'POST /accounts/:connection/finish',
  })
  async finish(call: CallContext, { connection, query }: AnswerInput) {
    const owner = this.ownerOf(call, connection);
    const answer = Object.assign(new URL(redirectOf(call, owner)), { search: query });
    const expectedState = answer.searchParams.get('state') ?? '';
    const [pkceCodeVerifier = '', expiresAt = 0] =
      this.keyring.decrypt(statePurposeOf(owner), expectedState)?.split(' ') ?? [];
    if (Number(expiresAt) < Date.now()) throw invalidArguments({ field: 'query', rule: 'state' });

    const { issuer, tokens } = await this.atIssuer(owner, async () => {
      const found = await this.issuers.find(owner.connection);
      return {
        issuer: found,
        tokens: await this.issuers.redeem(owner.connection, found, answer, { expectedState, pkceCodeVerifier }),
      };
    });
    await call.db.transaction(() => this.accounts.connect(call, owner, issuer, tokens));
    return { connection };
  }

  @Action({
    ...FOR_PEOPLE,
    name: 'accounts.disconnect',
    summary: 'Delete your tokens for a connection.',
    effect: 'destructive',
    route: 'DELETE /accounts/:connection',
  })
  async disconnect(call: CallContext, { connection }: AccountInput) {
    if (!(await this.accounts.disconnect(call, { person: call.caller.principal, name: connection })))
      throw Errors.not_found();
    return { connection };
  }

  private ownerOf({ caller }: CallContext, name: string): AccountOwner {
    const connection = this.settings.connections[name];
    if (!isPersonal(connection)) throw Errors.not_found();
    return { person: caller.principal, name, connection };
  }

  private async atIssuer<Result>({ name }: AccountOwner, work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const reason = refusalOf(error) ?? 'no_answer';
      this.log.warn('An account could not be connected.', { connection: name, reason, cause: messageOf(error) });
      throw AccountErrors.connection_failed({ reason });
    }
  }
}

/** A state can be read only for the person who began it, so another person's answer connects nothing. */
function statePurposeOf({ person, name }: AccountOwner): string {
  return `upstream state ${sha256(JSON.stringify([person, name]))}`;
}

function redirectOf({ origin }: CallContext, { name }: AccountOwner): string {
  return `${origin.baseUrl ?? ''}/console/account/connected/${encodeComponent(name)}`;
}
