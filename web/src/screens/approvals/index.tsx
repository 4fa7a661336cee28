import { Page } from '../../components';

export function Approvals() {
  return <Page title="Approvals">{null}</Page>;
}
