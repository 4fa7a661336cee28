import { Link } from 'react-router';
import { excerpt, Tabs } from '../../components';
import { useSession } from '../../shell/session';

export function ListTabs({ current }: { current: 'search' | 'deleted' }) {
  if (!useSession().can('audit:read')) return null;
  const tabs = [
    { to: '/records', label: 'Search', current: current === 'search' },
    { to: '/records/deleted', label: 'Deletions', current: current === 'deleted' },
  ];
  return <Tabs label="Records" tabs={tabs} />;
}

/** Each leads to the records that have it too. */
export function Properties({ properties, most = Infinity }: { properties: string[]; most?: number }) {
  return (
    <div className="row record-properties">
      {properties.slice(0, most).map((match) => (
        <Link key={match} className="badge" to={`/records?${new URLSearchParams({ match }).toString()}`}>
          {most === Infinity ? match : excerpt(match, 60)}
        </Link>
      ))}
      {properties.length > most && <span className="muted small">and {properties.length - most} more</span>}
    </div>
  );
}
