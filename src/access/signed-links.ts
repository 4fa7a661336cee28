import { Injectable } from '@nestjs/common';
import { Keyring } from '../config/index.js';
import type { Session } from '../database/index.js';
import { Errors } from '../kernel/index.js';
import { credentialOf, type Caller, type Credential } from './credential.js';
import { KeyAuthenticator, type KeyReference } from './key-authenticator.js';
import { Profiles } from './profiles.js';

interface LinkClaims {
  readonly key: KeyReference;
  readonly profileId: string;
  readonly expiresAt: number;
}

/** Tokens that stand in for a key, for one request line and a short time. They die with the key. */
@Injectable()
export class SignedLinks {
  constructor(
    private readonly keyring: Keyring,
    private readonly keys: KeyAuthenticator,
    private readonly profiles: Profiles,
  ) {}

  /** `request` is the method and the decoded path under `/api/v1`, such as `GET /files/a b.txt`. */
  sign({ credential, profile }: Caller, request: string, expiresAt: Date): string {
    if (credential.keyId === null) throw Errors.forbidden();
    const key = this.keys.referenceTo(credential.keyId);
    const claims: LinkClaims = { key, profileId: profile.id, expiresAt: expiresAt.getTime() };
    const payload = Buffer.from(JSON.stringify(claims)).toString('base64url');
    return `${payload}.${this.keyring.sign('link', `${payload} ${request}`)}`;
  }

  /** The signer's credential, narrowed to the profile that it signed under. */
  async authenticate(db: Session, token: string, request: string): Promise<Credential | undefined> {
    const [payload = '', signature = ''] = token.split('.');
    if (!this.keyring.verify('link', `${payload} ${request}`, signature)) return undefined;
    const claims = JSON.parse(Buffer.from(payload, 'base64url').toString()) as LinkClaims;
    const credential = claims.expiresAt > Date.now() ? await this.keys.byReference(db, claims.key) : undefined;
    if (!credential?.profiles.some((held) => held.isAdmin || held.id === claims.profileId)) return undefined;

    const { byId } = await this.profiles.get(db);
    return credentialOf(credential.principal, credential.keyId, [byId.get(claims.profileId)]);
  }
}
