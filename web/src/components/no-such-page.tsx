import { Card, Page } from './layout';
import { Empty } from './states';

export function NoSuchPage() {
  return (
    <Page title="No such page">
      <Card>
        <Empty>This page does not exist, or your profile does not open it.</Empty>
      </Card>
    </Page>
  );
}
