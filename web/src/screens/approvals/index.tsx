import { Route, Routes } from 'react-router';
import { NoSuchPage } from '../../components';
import { RequestList } from './request-list';
import { RequestPage } from './request-page';

export function Approvals() {
  return (
    <Routes>
      <Route index element={<RequestList />} />
      <Route path=":id" element={<RequestPage />} />
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
