import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { LIVE, SLOW, useRead } from '../../api';
import { Card, ErrorNote, excerpt, Loaded, paths, Principal, State, Table, Time } from '../../components';
import { useSession } from '../../shell/session';

const SHOWN_RUNS = 20;
const NEARLY_SPENT = 0.8;

interface Item {
  state: string;
  to: string;
  name: string;
  detail: ReactNode;
}

const since = (words: string, at: string | null | undefined) => (
  <>
    {words} <Time value={at} />
  </>
);

/** All that waits for a person, besides approvals. */
export function Attention() {
  const enabled = useSession().can('admin');
  const due = useRead('runbooks_list', { due: true, limit: SHOWN_RUNS }, LIVE);
  const stuck = useRead('runs_list', { state: 'stuck', limit: SHOWN_RUNS }, LIVE);
  const changed = useRead('units_changed', {}, { ...LIVE, enabled });
  const budgets = useRead('budgets_list', {}, { ...LIVE, enabled });
  const health = useRead('health_get', {}, { ...SLOW, enabled });
  const items: Item[] = [
    ...(health.data?.checks ?? [])
      .filter(({ state }) => state === 'error')
      .map(({ name, message }) => ({ state: 'error', to: '/operations', name, detail: excerpt(message) })),
    ...(stuck.data?.runs ?? []).map(({ target, run_id, started_at }) => ({
      state: 'stuck',
      to: paths.run(target, run_id),
      name: target,
      detail: since('Open since', started_at),
    })),
    ...(due.data?.targets ?? []).map(({ target, due: next }) => ({
      state: next?.state ?? 'due',
      to: paths.target(target),
      name: target,
      detail: since('Due since', next?.at),
    })),
    ...(changed.data?.units ?? []).map(({ name }) => ({
      state: 'changed',
      to: '/tools/connections',
      name,
      detail: 'Its server lists other tools than the pinned ones.',
    })),
    ...(budgets.data?.budgets ?? [])
      .filter(({ spent, limit }) => spent >= limit * NEARLY_SPENT)
      .map(({ profile, name, principal, spent, limit }) => ({
        state: spent < limit ? 'nearly_spent' : 'spent',
        to: `/access/profiles/${encodeURIComponent(profile)}`,
        name,
        detail: (
          <>
            {spent.toLocaleString()} of {limit.toLocaleString()}, by{' '}
            {principal ? <Principal value={principal} /> : profile}
          </>
        ),
      })),
  ];
  const failed = [stuck, changed, budgets, health].find(({ error }) => error);
  return (
    <Card title="Needs a person" flush>
      <ErrorNote error={failed?.error} onRetry={() => failed?.refetch()} />
      <Loaded query={due}>
        {() => (
          <Table
            label="Needs a person"
            rows={items}
            empty={health.isLoading ? 'Checking…' : 'Nothing is due or stuck, and no check fails.'}
            columns={[
              { head: 'State', cell: ({ state }) => <State value={state} /> },
              {
                head: 'What',
                cell: ({ to, name }) => (
                  <Link className="cell" to={to}>
                    {name}
                  </Link>
                ),
              },
              { head: 'Detail', kind: 'wide', cell: ({ detail }) => detail },
            ]}
          />
        )}
      </Loaded>
      {(due.data?.next_cursor ?? stuck.data?.next_cursor) && (
        <p className="more">
          There is more in <Link to="/runbooks?due=yes">Runbooks</Link>.
        </p>
      )}
    </Card>
  );
}
