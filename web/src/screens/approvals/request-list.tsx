import { Link } from 'react-router';
import { useList, type Reply } from '../../api';
import { Card, count, ListTable, Page, paths, State, Tabs, Time, useFilters, type Column } from '../../components';

type Request = Reply<'approvals_list'>['approvals'][number];

const VIEWS = [
  { name: 'pending', label: 'Pending', empty: 'Nothing waits for your decision.' },
  { name: 'approved', label: 'Approved', empty: 'No approval waits to be used.' },
  { name: 'used', label: 'Used', empty: 'No approval has been used.' },
  { name: 'denied', label: 'Denied', empty: 'No request has been denied.' },
  { name: 'expired', label: 'Expired', empty: 'No request has expired.' },
  { name: 'all', label: 'All', empty: 'Nobody has asked for a command that you approve.' },
] as const;

const COLUMNS: Column<Request>[] = [
  {
    head: 'Command',
    cell: ({ approval_id, unit, command }) => <Link to={paths.approval(approval_id)}>{`${unit}.${command}`}</Link>,
  },
  { head: 'Asked by', kind: 'wide', cell: ({ principal }) => principal },
  { head: 'Input', kind: 'minor', cell: amountOf },
  { head: 'State', cell: ({ state }) => <State value={state} /> },
  { head: 'Asked', kind: 'minor', cell: ({ requested_at }) => <Time value={requested_at} /> },
];
const EXPIRES: Column<Request> = { head: 'Expires', kind: 'minor', cell: (row) => <Time value={row.expires_at} /> };
const DECIDER: Column<Request> = { head: 'Decided by', kind: 'minor', cell: (row) => row.decided_by ?? '–' };

export function RequestList() {
  const [{ state }] = useFilters('state');
  const view = VIEWS.find(({ name }) => name === state) ?? VIEWS[0];
  const filter = { state: view.name === 'all' ? undefined : view.name };
  const list = useList('approvals_list', filter, (page) => page.approvals, { refetchInterval: 10_000 });
  const tabs = VIEWS.map(({ name, label }) => ({ to: `?state=${name}`, label, current: name === view.name }));
  const columns = [...COLUMNS, view.name === 'pending' ? EXPIRES : DECIDER];
  return (
    <Page title="Approvals">
      <Tabs label="States" tabs={tabs} />
      <Card flush>
        <ListTable label="Requests" list={list} columns={columns} empty={view.empty} />
      </Card>
    </Page>
  );
}

function amountOf({ inputs, files, params }: Request): string {
  const rows = inputs.reduce((sum, input) => sum + (input.rows ?? 0), 0);
  if (rows > 0) return count(rows, 'row');
  return files ? count(files.length, 'file') : count(Object.keys(params).length, 'parameter');
}
