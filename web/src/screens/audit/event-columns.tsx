import { Link } from 'react-router';
import { words, type Reply } from '../../api';
import { Id, paths, State, Time, type Column } from '../../components';

export type AuditEvent = Reply<'e_audit_inspect'>['event'];

export const EVENT_COLUMNS: Column<AuditEvent>[] = [
  { head: 'Event', cell: ({ event_id, type }) => <Link to={paths.event(event_id)}>{type}</Link> },
  { head: 'Outcome', cell: ({ outcome }) => <State value={outcome} /> },
  { head: 'Who', cell: ({ actor }) => <span className="cell">{actor.principal}</span> },
  { head: 'About', kind: 'wide', cell: (event) => <Subject event={event} /> },
  { head: 'Time', cell: ({ at }) => <Time value={at} exact /> },
  { head: 'Seq', kind: 'number', cell: ({ seq }) => <span className="muted">{seq ?? 'not sealed'}</span> },
];

function Subject({ event: { subject, data } }: { event: AuditEvent }) {
  const { unit, command, target, sr_id, run_id, call_id, parent_call_id: _, lane_uuid: __, ...others } = subject;
  const names = [[unit, command].filter(Boolean).join('.'), target].filter(Boolean);
  const ids = Object.entries({ sr_id, run_id, call_id });
  const rest = names.length === 0 ? Object.values(others) : [];
  return (
    <span className="row event-subject">
      {[...names, ...rest].map((name, index) => (
        <span key={index}>{name}</span>
      ))}
      {ids.map(([key, id]) => id && <Id key={key} value={id} to={paths.trace({ [key]: id } as { sr_id: string })} />)}
      {typeof data?.error === 'string' && <span className="muted">{words(data.error)}</span>}
    </span>
  );
}
