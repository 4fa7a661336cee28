import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type JWTPayload } from 'jose';
import { Keyring, Log } from '../config/index.js';
import type { Session } from '../database/index.js';
import { codeOf, Errors, ProviderScanner, randomHex, sha256 } from '../kernel/index.js';
import { Authenticator, type Identity } from './authenticator.js';
import { type Credential, credentialOf, type CredentialReference, type TokenFacts } from './credential.js';
import { type Grant, GrantStore } from './grants/grant.store.js';
import { KeyAuthenticator } from './key-authenticator.service.js';
import { OidcAuthenticator } from './oidc/oidc-authenticator.service.js';
import { ProfileCache } from './profile-cache.service.js';

/** A principal must fit into a database index entry together with an idempotency key. */
const MAX_PRINCIPAL_BYTES = 1024;
const PLAIN_TEXT = /^[^\p{Cc}\p{Cs}]+$/u;
const ENCRYPTION_PURPOSE = 'bearer token';

/** Turns any bearer token into a credential: a key, a connected agent's token, a plugin's or the OIDC issuer's. */
@Injectable()
export class CredentialsService implements OnModuleInit {
  private plugins: Authenticator[] = [];

  constructor(
    private readonly keys: KeyAuthenticator,
    private readonly grants: GrantStore,
    private readonly oidc: OidcAuthenticator,
    private readonly profiles: ProfileCache,
    private readonly providers: ProviderScanner,
    private readonly keyring: Keyring,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.plugins = this.providers.extending(Authenticator).filter((found) => found !== this.oidc);
  }

  /**
   * Throws `forbidden` for a valid token that holds no profile. The prefixes keep principals distinct: a key's
   * principal has no colon, and internal ones start with `purser:`.
   */
  async byBearer(db: Session, bearer: string): Promise<Credential | undefined> {
    if (this.keys.recognises(bearer)) return this.keys.byKey(db, bearer);
    const hash = sha256(bearer);
    const digest = hash.slice(0, 16);
    const grant = await this.grants.ofToken(db, bearer, hash);
    if (grant) return this.ofGrant(db, grant, { digest, expiresAt: grant.token_expires_at.getTime() });
    const seal = () => this.keyring.encrypt(ENCRYPTION_PURPOSE, bearer);
    for (const plugin of this.plugins) {
      const identity = await plugin.authenticate(bearer);
      if (identity) return this.accept(db, 'plugin:', identity, { digest, seal });
    }
    const identity = await this.oidc.authenticate(bearer);
    return identity && this.accept(db, 'oidc:', identity, { digest });
  }

  /** For the claims of an ID token that the console's own sign-in has verified. */
  byClaims(db: Session, claims: JWTPayload): Promise<Credential | undefined> {
    return this.accept(db, 'oidc:', this.oidc.identityOf(claims), { digest: randomHex(8) });
  }

  referenceTo({ principal, keyId, token, grant, profiles, attributes }: Credential): CredentialReference {
    if (grant) return { grant: grant.id };
    if (keyId !== null) return { key: this.keys.referenceTo(keyId) };
    return token?.seal
      ? { sealed: token.seal() }
      : { principal, token, attributes, profileIds: profiles.map(({ id }) => id) };
  }

  /**
   * Returns the current state of the credential, or `undefined` if it has expired or was revoked. This counts as a use
   * of its key, unless `isUse` is false.
   */
  async byReference(
    db: Session,
    reference: CredentialReference,
    options?: { isUse: boolean },
  ): Promise<Credential | undefined> {
    if ('key' in reference) return this.keys.byReference(db, reference.key, options);
    if ('grant' in reference) {
      const grant = await this.grants.find(db, reference.grant);
      return grant && this.ofGrant(db, grant, { digest: grant.id }, options);
    }
    if ('sealed' in reference) {
      const bearer = this.keyring.decrypt(ENCRYPTION_PURPOSE, reference.sealed);
      return bearer === undefined ? undefined : this.byBearer(db, bearer).catch(unlessForbidden);
    }
    const { principal, token, attributes, profileIds } = reference;
    if (isExpired(token?.expiresAt)) return undefined;
    const { byId } = await this.profiles.get(db);
    const held = profileIds.map((id) => byId.get(id));
    return credentialOf({ principal, keyId: null, token, attributes }, held);
  }

  /** The agent holds its profile only for as long as the person does. */
  private async ofGrant(
    db: Session,
    grant: Grant,
    token: TokenFacts,
    options?: { isUse: boolean },
  ): Promise<Credential | undefined> {
    if (isExpired(token.expiresAt) || isExpired(grant.expires_at?.getTime())) return undefined;
    const { id, principal, person } = grant;
    const holder = await this.byReference(db, grant.holder, options);
    const profile = holder?.profiles.find((held) => held.id === grant.profile_id);
    return credentialOf({ principal, keyId: null, token, grant: { id, person }, attributes: holder?.attributes }, [
      profile,
    ]);
  }

  private async accept(db: Session, prefix: string, identity: Identity, facts: TokenFacts) {
    if (!isUsableName(identity.principal, MAX_PRINCIPAL_BYTES - prefix.length)) {
      this.log.warn('A token was refused: its principal is empty, too long, or not plain text.');
      return undefined;
    }
    if (Object.values<unknown>(identity.attributes ?? {}).some((value) => typeof value !== 'string')) {
      this.log.warn('A token was refused: one of its attributes is not text.');
      return undefined;
    }
    const principal = prefix + identity.principal;
    const expiresAt = identity.expiresAt?.getTime();
    if (isExpired(expiresAt)) return undefined;

    const { byName } = await this.profiles.get(db);
    const held = [...new Set(identity.profiles)].map((name) => byName.get(name));
    const credential = credentialOf(
      { principal, keyId: null, token: { ...facts, expiresAt }, attributes: identity.attributes },
      held,
    );
    if (credential) return credential;
    this.log.info('A token was refused: it holds no profile that exists.', { principal, named: identity.profiles });
    // With a 401, a client would sign in again and again.
    throw Errors.forbidden({ reason: 'no_profile' });
  }
}

export function unlessForbidden(error: unknown): undefined {
  if (codeOf(error) !== 'forbidden') throw error;
}

/**
 * A plugin in plain JavaScript can return any value. Without this check, all its callers could share the principal
 * `plugin:undefined`.
 */
function isUsableName(name: unknown, maxBytes: number): boolean {
  return typeof name === 'string' && PLAIN_TEXT.test(name) && Buffer.byteLength(name) <= maxBytes;
}

/** An invalid date counts as expired. */
function isExpired(time = Infinity): boolean {
  return !(time > Date.now());
}
