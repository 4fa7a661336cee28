import { Page } from '../../components';

export function Tools() {
  return <Page title="Tools">{null}</Page>;
}
