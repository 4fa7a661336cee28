import { Page } from '../../components';

export function Runbooks() {
  return <Page title="Runbooks">{null}</Page>;
}
