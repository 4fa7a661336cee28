import { Link } from 'react-router';
import { useList, type Reply } from '../../api';
import { Card, ListTable, Page, paths, State, Table, Time, useFilters, type Column } from '../../components';
import { useOwnRequests, type OwnRequest } from './own-requests';
import { Search, ToolTabs } from './parts';

const SHOWN_COMMANDS = 12;

const UNITS: Column<NonNullable<Reply<'tool_list'>['units']>[number]>[] = [
  { head: 'Unit', cell: ({ unit }) => <Link to={paths.unit(unit)}>{unit}</Link> },
  {
    head: 'Summary and commands',
    kind: 'wide',
    cell: ({ unit, summary, granted, not_granted }) => (
      <>
        <p>{summary}</p>
        <div className="row unit-commands">
          {granted.slice(0, SHOWN_COMMANDS).map((command) => (
            <Link key={command} className="badge" to={paths.unit(unit, command)}>
              {command}
            </Link>
          ))}
          {granted.length > SHOWN_COMMANDS && (
            <span className="muted small">and {granted.length - SHOWN_COMMANDS} more</span>
          )}
          {not_granted.length > 0 && <span className="muted small">({not_granted.length} not granted)</span>}
        </div>
      </>
    ),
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
