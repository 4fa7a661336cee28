import { useList } from '../../api';
import { Card, ListTable, Page, REQUEST_COLUMNS, Tabs, useFilters } from '../../components';

const VIEWS = [
  { name: 'pending', label: 'Pending', empty: 'Nothing waits for your decision.' },
  { name: 'approved', label: 'Approved', empty: 'No approval waits to be used.' },
  { name: 'used', label: 'Used', empty: 'No approval has been used.' },
  { name: 'denied', label: 'Denied', empty: 'No request has been denied.' },
  { name: 'expired', label: 'Expired', empty: 'No request has expired.' },
  { name: 'all', label: 'All', empty: 'Nobody has asked for a command that you approve.' },
] as const;

const { command, state, asker, input, asked, expires, decider } = REQUEST_COLUMNS;

export function RequestList() {
  const [filters] = useFilters('state');
  const view = VIEWS.find(({ name }) => name === filters.state) ?? VIEWS[0];
  const filter = { state: view.name === 'all' ? undefined : view.name };
  const list = useList('approvals_list', filter, (page) => page.approvals, { refetchInterval: 10_000 });
  const tabs = VIEWS.map(({ name, label }) => ({ to: `?state=${name}`, label, current: name === view.name }));
  const columns = [
    command,
    ...(view.name === 'all' ? [state] : []),
    asker,
    input,
    asked,
    view.name === 'pending' ? expires : decider,
  ];
  return (
    <Page title="Approvals">
      <Tabs label="States" tabs={tabs} />
      <Card flush>
        <ListTable label="Requests" list={list} columns={columns} empty={view.empty} />
      </Card>
    </Page>
  );
}
