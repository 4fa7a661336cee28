import { Link } from 'react-router';
import { useList } from '../../api';
import { Card, count, ListTable, paths, Time } from '../../components';
import { LIVE } from './refresh';

const SHOWN = 6;

export function Waiting() {
  const list = useList('approvals_list', { state: 'pending', limit: SHOWN }, (page) => page.approvals, LIVE);
  return (
    <Card title="Waiting for approval" actions={<Link to="/approvals">All approvals</Link>} flush>
      <ListTable
        label="Waiting for approval"
        list={list}
        empty="Nothing waits for you."
        columns={[
          {
            head: 'Command',
            cell: ({ approval_id, unit, command }) => (
              <Link to={paths.approval(approval_id)}>{`${unit}.${command}`}</Link>
            ),
          },
          { head: 'Asked by', kind: 'wide', cell: ({ principal }) => principal },
          { head: 'Input', kind: 'minor', cell: ({ inputs }) => sizeOf(inputs) },
          { head: 'Asked', kind: 'minor', cell: ({ requested_at }) => <Time value={requested_at} /> },
          { head: 'Expires', kind: 'minor', cell: ({ expires_at }) => <Time value={expires_at} /> },
        ]}
      />
    </Card>
  );
}

function sizeOf(inputs: { rows?: number }[]): string {
  if (inputs.length === 0) return '–';
  const total = inputs.reduce((sum, { rows = 0 }) => sum + rows, 0);
  return inputs.every(({ rows }) => rows !== undefined) ? count(total, 'row') : count(inputs.length, 'file');
}

const RUNS = {
  open: { title: 'Open runs', empty: 'No run is open.', time: 'Started' },
  failed: { title: 'Failed runs', empty: 'No run has failed.', time: 'Failed' },
};

export function Runs({ state }: { state: keyof typeof RUNS }) {
  const list = useList('runs_list', { state, limit: SHOWN }, (page) => page.runs, LIVE);
  const { title, empty, time } = RUNS[state];
  return (
    <Card title={title} flush>
      <ListTable
        label={title}
        list={list}
        empty={empty}
        columns={[
          {
            head: 'Target',
            kind: 'wide',
            cell: (run) => <Link to={paths.run(run.target, run.run_id)}>{run.target}</Link>,
          },
          { head: 'By', kind: 'minor', cell: ({ actor }) => <span className="cell">{actor.principal}</span> },
          { head: time, cell: (run) => <Time value={run.finished_at ?? run.started_at} /> },
        ]}
      />
    </Card>
  );
}
