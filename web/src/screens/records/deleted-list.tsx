import { useList } from '../../api';
import { Card, Id, ListTable, Page, paths, Time } from '../../components';
import { useLanes } from './lanes';
import { ListTabs } from './parts';

export function DeletedList() {
  const lanes = useLanes();
  const list = useList('e_audit_list', { type: 'record_deleted', limit: 50 }, (page) => page.events);
  return (
    <Page title="Records">
      <ListTabs current="deleted" />
      <p className="muted">Open a record to read or undelete it. One that was brought back since is still listed.</p>
      <Card flush>
        <ListTable
          label="Deletions"
          list={list}
          empty="No record has been deleted."
          columns={[
            { head: 'Record', cell: ({ subject: { sr_id = '' } }) => <Id value={sr_id} to={paths.record(sr_id)} /> },
            { head: 'Lane', kind: 'minor', cell: ({ subject }) => lanes.nameOf(subject.lane_uuid) ?? '–' },
            { head: 'Deleted by', kind: 'wide', cell: ({ actor }) => actor.principal },
            { head: 'When', cell: ({ at }) => <Time value={at} /> },
          ]}
        />
      </Card>
    </Page>
  );
}
