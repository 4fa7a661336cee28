import { Controller, type OnModuleInit } from '@nestjs/common';
import {
  CredentialsService,
  displayable,
  GrantStore,
  namesOf,
  saveName,
  type Credential,
  type Profile,
} from '../../core/access/index.js';
import { Settings } from '../../core/config/index.js';
import { Database } from '../../core/database/index.js';
import { Errors, invalidArguments, isJsonObject } from '../../core/kernel/index.js';
import { HttpRouter, RequestAuthenticator, type HttpExchange } from '../http/index.js';
import { isLoopback, placeOf } from './client-hosts.js';
import { OauthServer } from './oauth-server.service.js';

const MAX_CLIENT_NAME_LENGTH = 80;
const DAY_MS = 86_400_000;

type Client = Awaited<ReturnType<ConsentController['pending']>>['client'];

/**
 * Serves the console's consent page. It takes only the console's session, with its CSRF token, and only in the browser
 * in which the client began. So nobody can send a victim their own request to agree to.
 */
@Controller()
export class ConsentController implements OnModuleInit {
  constructor(
    private readonly router: HttpRouter,
    private readonly authenticator: RequestAuthenticator,
    private readonly server: OauthServer,
    private readonly grants: GrantStore,
    private readonly credentials: CredentialsService,
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    if (!this.settings.oauth.enabled) return;
    this.router.add('GET /api/v1/consents/:id', (exchange) => this.read(exchange));
    this.router.add('POST /api/v1/consents/:id', (exchange) => this.decide(exchange));
  }

  private async read(exchange: HttpExchange): Promise<void> {
    const person = await this.authenticator.admitBrowser(exchange);
    const { client, redirect } = await this.pending(exchange);
    exchange.sendJson(200, {
      ok: true,
      ...client,
      // Only a metadata document shows where a client comes from. A registered one chose its name itself.
      client_host: URL.parse(client.client_id)?.host,
      is_local: isLoopback(redirect) || !redirect.protocol.startsWith('http'),
      expires_at: this.expiryOf(person),
      profiles: person.profiles.map((profile) => ({ name: profile.name, scopes: [...profile.forAgent().scopes] })),
    });
  }

  private async decide(exchange: HttpExchange): Promise<void> {
    const admit = () => this.authenticator.admitBrowser(exchange);
    const { credential: person, body } = await this.authenticator.admitWithBody(exchange, admit, () => exchange.json());
    const { provider, client } = await this.pending(exchange);
    const { profile: name, deny } = isJsonObject(body) ? body : {};
    const profile = person.profiles.find((held) => held.name === name);
    if (deny !== true && !profile)
      throw invalidArguments({ field: 'profile', rule: 'enum', allowed: person.profiles.map((held) => held.name) });

    const grant = deny !== true && profile && (await this.grant(person, profile, client));
    const result = grant
      ? { login: { accountId: grant.principal, remember: false }, consent: { grantId: grant.id } }
      : { error: 'access_denied' };
    exchange.sendJson(200, {
      ok: true,
      url: await provider.interactionResult(exchange.request, exchange.response, result),
    });
  }

  private async pending(exchange: HttpExchange) {
    const provider = this.server.prepare(exchange, exchange.path);
    const request = await provider.interactionDetails(exchange.request, exchange.response).catch((error: unknown) => {
      if ((error as Error).name !== 'SessionNotFound') throw error;
    });
    if (!request || request.uid !== exchange.params.id || request.result) throw Errors.not_found();
    const client_id = String(request.params.client_id);
    const redirect = new URL(String(request.params.redirect_uri));
    const name = displayable((await provider.Client.find(client_id))?.clientName ?? '', MAX_CLIENT_NAME_LENGTH);
    return {
      provider,
      redirect,
      client: { client_id, client_name: name || 'An unnamed client', redirect_host: placeOf(redirect) },
    };
  }

  private grant(person: Credential, profile: Profile, client: Client) {
    const db = this.database.session(person.principal);
    const expires_at = this.expiryOf(person);
    const token = person.token && { ...person.token, expiresAt: expires_at?.getTime() };
    const holder = this.credentials.referenceTo({ ...person, token, profiles: [profile] });
    const actor = { principal: person.principal, profile: profile.name, key_id: person.keyId };
    return db.transaction(async () => {
      const fields = { ...client, person: person.principal, holder, profile_id: profile.id, expires_at };
      const grant = await this.grants.create({ db, actor, profileId: profile.id }, fields);
      const name = (await namesOf(db, [person.principal])).get(person.principal) ?? person.principal;
      await saveName(db, grant.principal, `${client.client_name}, for ${name}`);
      return grant;
    });
  }

  /**
   * A key or a plugin's token is checked again on each call. An issuer's token cannot be, so a grant that is based on
   * one expires.
   */
  private expiryOf({ token }: Credential): Date | null {
    return token && !token.seal ? new Date(Date.now() + this.settings.oauth.grant_days * DAY_MS) : null;
  }
}
