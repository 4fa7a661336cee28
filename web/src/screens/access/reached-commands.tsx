import { Link } from 'react-router';
import { Badge, Empty, Loaded, More, paths } from '../../components';
import { useListAs } from './read-as';

export function ReachedCommands({ profile }: { profile: string }) {
  // Each unit costs a request of its own, so a page holds few.
  const list = useListAs(profile, 'tool_list', { limit: 10 }, (page) => page.units);
  return (
    <>
      <Loaded query={list}>
        {(units) =>
          units.length === 0 ? (
            <Empty>Its patterns reach no command.</Empty>
          ) : (
            <div className="card-body stack">
              {units.map(({ unit }) => (
                <Unit key={unit} profile={profile} unit={unit} />
              ))}
            </div>
          )
        }
      </Loaded>
      <More list={list} />
    </>
  );
}

function Unit({ profile, unit }: { profile: string; unit: string }) {
  const list = useListAs(profile, 'tool_list', { unit }, (page) => page.commands?.filter((one) => 'effect' in one));
  return (
    <div>
      <h3 className="text">{unit}</h3>
      <Loaded query={list}>
        {(commands) => (
          <ul className="access-commands" aria-label={unit}>
            {commands.map(({ command, effect, needs_approval }) => (
              <li key={command} className="row">
                <Link className="text" to={paths.unit(unit, command)}>
                  {command}
                </Link>
                {needs_approval && <Badge tone="warn">needs approval</Badge>}
                <span className="muted push">{effect}</span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More list={list} />
    </div>
  );
}
