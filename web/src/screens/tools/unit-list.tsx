import { Link } from 'react-router';
import { useList, type Reply } from '../../api';
import { Card, ListTable, Page, paths, State, Table, Time, useFilters, type Column } from '../../components';
import { useOwnRequests, type OwnRequest } from './own-requests';
import { Search, ToolTabs } from './parts';

const UNITS: Column<NonNullable<Reply<'tool_list'>['units']>[number]>[] = [
  { head: 'Unit', cell: ({ unit }) => <Link to={paths.unit(unit)}>{unit}</Link> },
  { head: 'Summary', kind: 'wide', cell: ({ summary }) => summary },
  {
    head: 'Commands granted',
    kind: 'minor',
    cell: ({ granted, not_granted }) => `${granted.length} of ${granted.length + not_granted.length}`,
  },
];

const REQUESTS: Column<OwnRequest>[] = [
  {
    head: 'Command',
    kind: 'wide',
    cell: ({ unit, command }) => <Link to={paths.unit(unit, command)}>{`${unit}.${command}`}</Link>,
  },
  { head: 'State', cell: ({ state }) => <State value={state} /> },
  { head: 'Expires', kind: 'minor', cell: ({ expires_at }) => <Time value={expires_at} /> },
];

export function UnitList() {
  const [{ query }, setFilters] = useFilters('query');
  const list = useList('tool_list', { query }, (page) => page.units);
  const requests = useOwnRequests().data ?? [];
  const empty = query ? 'No unit or command has all of these words.' : 'Your profile grants no commands.';
  return (
    <Page title="Tools">
      <ToolTabs current="units" />
      <Search label="Find a unit or command" value={query} onSearch={(words) => setFilters({ query: words })} />
      <Card flush>
        <ListTable label="Units" list={list} columns={UNITS} empty={empty} />
      </Card>
      {requests.length > 0 && (
        <Card title="Your requests for approval" flush>
          <Table label="Your requests" rows={requests} columns={REQUESTS} empty="" />
        </Card>
      )}
    </Page>
  );
}
