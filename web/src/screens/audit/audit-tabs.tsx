import { Tabs } from '../../components';
import { useSession } from '../../shell/session';

export function AuditTabs({ current }: { current: 'events' | 'chain' }) {
  if (!useSession().can('audit:all')) return null;
  return (
    <Tabs
      label="Audit"
      tabs={[
        { to: '/audit', label: 'Events', current: current === 'events' },
        { to: '/audit/chain', label: 'Chain', current: current === 'chain' },
      ]}
    />
  );
}
