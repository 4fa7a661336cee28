import { Page } from '../../components';

export function Access() {
  return <Page title="Access">{null}</Page>;
}
