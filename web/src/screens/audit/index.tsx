import { Route, Routes } from 'react-router';
import { NoSuchPage } from '../../components';
import { useSession } from '../../shell/session';
import { ChainPage } from './chain-page';
import { EventPage } from './event-page';
import { EventsPage } from './events-page';
import { TracePage } from './trace-page';
import './audit.css';

export function Audit() {
  const { can } = useSession();
  return (
    <Routes>
      <Route index element={<EventsPage />} />
      <Route path="events/:id" element={<EventPage />} />
      <Route path="trace" element={<TracePage />} />
      {can('audit:all') && <Route path="chain" element={<ChainPage />} />}
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
