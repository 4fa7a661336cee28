import { Link } from 'react-router';
import { CommandTraits, Empty, Loaded, More, paths } from '../../components';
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
            {commands.map((one) => (
              <li key={one.command} className="row">
                <Link className="text" to={paths.unit(unit, one.command)}>
                  {one.command}
                </Link>
                <span className="push">
                  <CommandTraits command={one} />
                </span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More list={list} />
    </div>
  );
}
