import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { hasCode, identity, request } from '../api';
import { Loaded } from '../components';
import { SessionContext, type Session } from './session';
import { SignIn } from './sign-in';

export const SESSION_KEY = ['session'];
const CHOSEN_PROFILE = 'purser.profile';

identity.profile = sessionStorage.getItem(CHOSEN_PROFILE) ?? undefined;

function choose(profile: string): void {
  identity.profile = profile;
  sessionStorage.setItem(CHOSEN_PROFILE, profile);
}

interface SessionReply {
  principal: string;
  profiles: { name: string; scopes: string[] }[];
  csrf_token: string;
}

async function readSession(): Promise<SessionReply | null> {
  try {
    const session = (await (await request('GET', '/api/v1/session')).json()) as SessionReply;
    identity.csrfToken = session.csrf_token;
    identity.profile = (session.profiles.find(({ name }) => name === identity.profile) ?? session.profiles[0])?.name;
    return session;
  } catch (error) {
    if (hasCode(error, 'unauthenticated')) return null;
    throw error;
  }
}

/** Shows its children to a person who is signed in, and the way in to anybody else. */
export function SignedIn({ children }: { children: ReactNode }) {
  const cache = useQueryClient();
  const query = useQuery({ queryKey: SESSION_KEY, queryFn: readSession });
  const [chosen, setChosen] = useState(identity.profile);

  const sessionOf = ({ principal, profiles }: SessionReply): Session => {
    const { name, scopes } = profiles.find((held) => held.name === chosen) ?? profiles[0] ?? { name: '', scopes: [] };
    return {
      principal,
      profile: name,
      profiles: profiles.map((held) => held.name),
      can: (scope) => scopes.includes(scope),
      switchProfile: (next) => {
        choose(next);
        cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
        setChosen(next);
      },
      signOut: () => void request('DELETE', '/api/v1/session').finally(() => location.reload()),
    };
  };
  return (
    <Loaded query={query}>
      {(reply) => (reply ? <SessionContext value={sessionOf(reply)}>{children}</SessionContext> : <SignIn />)}
    </Loaded>
  );
}
