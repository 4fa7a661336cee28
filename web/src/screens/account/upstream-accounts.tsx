import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Navigate, useLocation, useParams } from 'react-router';
import { call, useRead, useWrite, type Reply } from '../../api';
import {
  Card,
  ConfirmDialog,
  ErrorNote,
  Loaded,
  Page,
  State,
  Table,
  Time,
  useFilters,
  type Column,
} from '../../components';

type UpstreamAccount = Reply<'accounts_list'>['accounts'][number];

export function UpstreamAccounts() {
  const [{ connect: wanted, connected }] = useFilters('connect', 'connected');
  const query = useRead('accounts_list', {});
  const begin = useWrite('accounts_begin');
  const [leaving, setLeaving] = useState<string>();
  const connect = (connection: string) =>
    begin.mutate({ connection }, { onSuccess: ({ url }) => location.assign(url) });
  const columns: Column<UpstreamAccount>[] = [
    { head: 'Service', cell: ({ connection }) => connection },
    { head: 'Asks for', kind: 'minor', cell: ({ scopes }) => <span className="cell muted">{scopes.join(', ')}</span> },
    { head: 'State', cell: ({ connected_at }) => <State value={connected_at ? 'connected' : 'not_connected'} /> },
    { head: 'Since', kind: 'minor', cell: ({ connected_at }) => <Time value={connected_at} /> },
    {
      head: 'Action',
      cell: ({ connection, connected_at }) => (
        <span className="row">
          <button
            type="button"
            className={connection === wanted ? 'primary' : undefined}
            aria-label={`Connect ${connection}`}
            onClick={() => connect(connection)}
          >
            Connect
          </button>
          {connected_at && (
            <button type="button" aria-label={`Disconnect ${connection}`} onClick={() => setLeaving(connection)}>
              Disconnect
            </button>
          )}
        </span>
      ),
    },
  ];
  const find = (name?: string) => query.data?.accounts.find(({ connection }) => connection === name);
  return (
    <Card title="Your accounts at other services" flush>
      {find(wanted) && <p className="note info">Connect {wanted}, so that your agents can work there in your name.</p>}
      {find(connected)?.connected_at && (
        <p className="note good" role="status">
          {connected} is connected. Your agent can repeat its call.
        </p>
      )}
      <ErrorNote error={begin.error} />
      <Loaded query={query}>
        {({ accounts }) => (
          <Table label="Accounts" rows={accounts} columns={columns} empty="No service here uses personal accounts." />
        )}
      </Loaded>
      {leaving && (
        <ConfirmDialog
          title={`Disconnect ${leaving}?`}
          submit="Disconnect"
          op="accounts_disconnect"
          input={{ connection: leaving }}
          onClose={() => setLeaving(undefined)}
        >
          <p>Purser deletes your tokens. The service may still list Purser among your apps.</p>
        </ConfirmDialog>
      )}
    </Card>
  );
}

/** The service's issuer sends the browser back here. Its code works once, so it is sent once. */
export function ConnectedPage() {
  const { connection = '' } = useParams();
  const { search } = useLocation();
  const query = useQuery({
    queryKey: ['account answer', search],
    queryFn: () => call('accounts_finish', { connection, query: search }),
    staleTime: 'static',
    retry: false,
    refetchOnWindowFocus: false,
  });
  return (
    <Page title={`Connecting ${connection}`} parent={{ to: '/account', label: 'Account' }}>
      <Loaded query={query}>
        {() => <Navigate replace to={`/account?connected=${encodeURIComponent(connection)}`} />}
      </Loaded>
    </Page>
  );
}
