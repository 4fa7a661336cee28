import { Route, Routes } from 'react-router';
import { useSession } from '../../shell/session';
import { ChainPage } from './chain-page';
import { EventPage } from './event-page';
import { EventsPage } from './events-page';
import { TracePage } from './trace-page';
import { Card, Empty, Page } from '../../components';
import './audit.css';

export function Audit() {
  const { can } = useSession();
  return (
    <Routes>
      <Route index element={<EventsPage />} />
      <Route path="events/:id" element={<EventPage />} />
      <Route path="trace" element={<TracePage />} />
      {can('audit:all') && <Route path="chain" element={<ChainPage />} />}
      <Route
        path="*"
        element={
          <Page title="No such page" parent={{ to: '/audit', label: 'Audit' }}>
            <Card>
              <Empty>This page does not exist, or your profile does not open it.</Empty>
            </Card>
          </Page>
        }
      />
    </Routes>
  );
}
