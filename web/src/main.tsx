import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { hasCode, ROOT } from './api';
import { Shell } from './shell/shell';
import { SESSION_KEY, SignedIn } from './shell/signed-in';
import './styles/base.css';
import './styles/shell.css';
import './styles/components.css';

/** A session can end at any moment, with its key. */
function onError(error: unknown): void {
  if (hasCode(error, 'unauthenticated')) void cache.invalidateQueries({ queryKey: SESSION_KEY });
}

const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // A self-hosted server can be reachable while the browser thinks that it is offline.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && hasCode(error, 'network') },
    mutations: { networkMode: 'always' },
  },
});

createRoot(document.getElementById('root') ?? document.body).render(
  <QueryClientProvider client={cache}>
    <BrowserRouter basename={`${ROOT}/console`}>
      <SignedIn>
        <Shell />
      </SignedIn>
    </BrowserRouter>
  </QueryClientProvider>,
);
