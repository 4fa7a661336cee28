import type { Profile } from './profile.js';

/** Who presented a valid key or token. */
export interface Credential {
  readonly principal: string;
  /** Null for a credential that is not a key. */
  readonly keyId: string | null;
  /** The first is the default. */
  readonly profiles: readonly [Profile, ...Profile[]];
}

/** The credential, with the one profile that a call acts under. */
export interface Caller {
  readonly credential: Credential;
  readonly principal: string;
  readonly profile: Profile;
}

export function callerOf(credential: Credential, profile = credential.profiles[0]): Caller {
  return { credential, principal: credential.principal, profile };
}

export function credentialOf(
  principal: string,
  keyId: string | null,
  held: readonly (Profile | undefined)[],
): Credential | undefined {
  const [first, ...others] = held.filter((profile) => profile !== undefined);
  return first && { principal, keyId, profiles: [first, ...others] };
}
