import { createContext, use } from 'react';

export interface Session {
  readonly principal: string;
  readonly profiles: readonly string[];
  /** The one that the console acts under. */
  readonly profile: string;
  /** Whether that profile has the scope. The server decides; this only hides what it would refuse. */
  readonly can: (scope: string) => boolean;
  readonly switchProfile: (name: string) => void;
  readonly signOut: () => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('Nobody is signed in.');
  return session;
}
