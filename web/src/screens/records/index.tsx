import { Route, Routes } from 'react-router';
import { NoSuchPage } from '../../components';
import { useSession } from '../../shell/session';
import { DeletedList } from './deleted-list';
import { RecordPage } from './record-page';
import { Search } from './search';
import './records.css';

export function Records() {
  const { can } = useSession();
  return (
    <Routes>
      <Route index element={<Search />} />
      <Route path="deleted" element={can('audit:read') ? <DeletedList /> : <NoSuchPage />} />
      <Route path=":id" element={<RecordPage view="record" />} />
      {can('audit:read') && <Route path=":id/history" element={<RecordPage view="history" />} />}
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
