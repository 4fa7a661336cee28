import type { Profile } from './profile.js';

/** What Purser keeps of a bearer token that is not a key. */
export interface TokenFacts {
  /** Distinguishes two tokens of the same principal. */
  readonly digest: string;
  readonly expiresAt?: number;
  /**
   * Encrypts the token. It is set if the authenticator can revoke the token, so that it must be checked again later.
   */
  readonly seal?: () => string;
}

/** A caller that presented a valid key or token. */
export interface Credential {
  readonly principal: string;
  /** Null for a credential that is not a key. */
  readonly keyId: string | null;
  readonly token?: TokenFacts;
  /** Set for an agent that a person has connected. */
  readonly grant?: { readonly id: string; readonly person: string };
  readonly attributes?: Readonly<Record<string, string>>;
  /** The first is the default. */
  readonly profiles: readonly [Profile, ...Profile[]];
}

/** Who makes a call, and the one profile that it acts under. */
export interface Caller {
  /** @internal */
  readonly credential: Credential;
  readonly principal: string;
  readonly profile: Profile;
}

export function callerOf(credential: Credential, profile = credential.profiles[0]): Caller {
  return { credential, principal: credential.principal, profile: credential.grant ? profile.forAgent() : profile };
}

/** The principal for whom a credential acts. Only a connected agent acts for another than its own. */
export function personOf({ principal, grant }: Credential): string {
  return grant?.person ?? principal;
}

export function credentialOf(
  holder: Omit<Credential, 'profiles'>,
  held: readonly (Profile | undefined)[],
): Credential | undefined {
  const [first, ...others] = held.flatMap((profile) => (holder.grant ? profile?.forAgent() : profile) ?? []);
  return first && { ...holder, profiles: [first, ...others] };
}

/** Identifies a key without containing it. Links and sessions store this, so they stop working when the key does. */
export interface KeyReference {
  readonly id: string;
  /** Detects a change of `admin_key`, because the old and the new key have the same id. */
  readonly fingerprint?: string;
}

/** Identifies a credential without revealing its secret. Sign it before it leaves the process. */
export type CredentialReference =
  | { readonly key: KeyReference }
  | { readonly sealed: string }
  | { readonly grant: string }
  | {
      readonly principal: string;
      readonly profileIds: string[];
      readonly token?: TokenFacts;
      readonly attributes?: Credential['attributes'];
    };
