import { Link } from 'react-router';
import { useRead, type Reply } from '../../api';
import { Badge, Card, Empty, ListTable, Loaded, paths, Table } from '../../components';
import { lanePath, Names } from './parts';
import { ReachedCommands } from './reached-commands';
import { useListAs } from './read-as';
import { includerOf, Summary, type Scope } from './scopes';

type Profile = Reply<'profiles_get'>;

/** What a profile's scopes and patterns amount to today. */
export function Reach({ profile }: { profile: Profile }) {
  const query = useRead('scopes_list', {});
  return <Loaded query={query}>{({ scopes }) => <Cards profile={profile} all={scopes} />}</Loaded>;
}

function Cards({ profile, all }: { profile: Profile; all: Scope[] }) {
  const { name, scopes: held } = profile;
  const has = (scope: string) => held.includes(scope) || includerOf(scope, held, all) !== undefined;
  const lacks = (scope: string) => !has(scope) && <Empty>None: it lacks the scope {scope}.</Empty>;
  const scopeCell = ({ scope, summary }: Scope) => (
    <>
      <code className="strong">{scope}</code>
      <Summary text={summary} />
    </>
  );
  const sourceCell = ({ scope }: Scope) => (
    <span className="muted">{held.includes(scope) ? 'directly' : `with ${includerOf(scope, held, all)}`}</span>
  );
  return (
    <div className="halves">
      <div className="stack">
        <Card title="Scopes" flush>
          <Table
            label="Scopes"
            rows={all.filter(({ scope }) => has(scope))}
            empty="It has no scope, so it can do nothing."
            columns={[
              { head: 'Scope', kind: 'wide', cell: scopeCell },
              { head: 'Held', cell: sourceCell },
            ]}
          />
        </Card>
        {has('approvals:decide') && (
          <Card title="Decides requests for">
            <Names names={has('admin') ? ['*'] : profile.approves} />
          </Card>
        )}
      </div>
      <div className="stack">
        <Card title="Commands" flush>
          {lacks('tools:read') || <ReachedCommands profile={name} />}
        </Card>
        <Card title="Targets" flush>
          {lacks('runbooks:read') || <ReachedTargets profile={name} />}
        </Card>
        <Card title="Lanes" flush>
          {lacks('records:read') || <ReachedLanes profile={name} />}
          {!has('records:read') && (has('records:replicate') || has('audit:read')) && (
            <LanePatterns profile={profile} />
          )}
        </Card>
      </div>
    </div>
  );
}

/** Lane grants also open the feed and the trail, to a profile that cannot ask for its lanes. */
function LanePatterns({ profile: { home_lane, write_lanes, read_lanes } }: { profile: Profile }) {
  const patterns = [...(home_lane ? [home_lane] : []), ...write_lanes, ...read_lanes];
  if (patterns.length === 0) return null;
  return <p className="note">Its feed or audit scope still covers the lanes that match {patterns.join(', ')}.</p>;
}

function ReachedTargets({ profile }: { profile: string }) {
  const list = useListAs(profile, 'runbooks_list', {}, (page) => page.targets);
  return (
    <ListTable
      label="Targets"
      list={list}
      empty="Its patterns reach no target."
      columns={[
        { head: 'Target', cell: ({ target }) => <Link to={paths.target(target)}>{target}</Link> },
        { head: 'Topic', kind: 'wide', cell: ({ topic }) => topic },
      ]}
    />
  );
}

function ReachedLanes({ profile }: { profile: string }) {
  const list = useListAs(profile, 'e_system_get_profile', {}, ({ write_lanes, read_lanes, home_lane }) => {
    const written = write_lanes.map(({ lane }) => lane);
    const names = new Set([...written, ...read_lanes.map(({ lane }) => lane)]);
    return [...names].map((lane) => ({ lane, writes: written.includes(lane), isHome: lane === home_lane }));
  });
  return (
    <ListTable
      label="Lanes"
      list={list}
      empty="Its patterns reach no lane."
      columns={[
        {
          head: 'Lane',
          kind: 'wide',
          cell: ({ lane, isHome }) => (
            <>
              <Link to={lanePath(lane)}>{lane}</Link> {isHome && <Badge tone="info">home</Badge>}
            </>
          ),
        },
        { head: 'May', cell: ({ writes }) => (writes ? 'read and write' : 'read') },
      ]}
    />
  );
}
