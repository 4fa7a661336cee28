import { Page } from '../../components';

export function Overview() {
  return <Page title="Overview">{null}</Page>;
}
