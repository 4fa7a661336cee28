import { Page } from '../../components';

export function Records() {
  return <Page title="Records">{null}</Page>;
}
