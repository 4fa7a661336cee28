import { Card, Empty, Page } from '../../components';
import { useSession } from '../../shell/session';
import { Activity } from './activity';
import { FirstAgent } from './first-agent';
import { Health } from './health';
import { Runs, Waiting } from './work';
import './overview.css';

export function Overview() {
  const { can } = useSession();
  const [approvals, runs, audit, admin] = ['approvals:decide', 'runbooks:read', 'audit:read', 'admin'].map(can);
  const health = admin === true || can('audit:all');
  return (
    <Page title="Overview">
      {admin && <FirstAgent />}
      {approvals && <Waiting />}
      {(audit === true || health) && (
        <div className={audit && health ? 'with-aside level' : 'stack'}>
          {audit && <Activity />}
          {health && <Health />}
        </div>
      )}
      {runs && (
        <div className="halves level">
          <Runs state="open" />
          <Runs state="failed" />
        </div>
      )}
      {![approvals, runs, audit, health].some(Boolean) && (
        <Card>
          <Empty>Your profile does not see approvals, runs or the audit trail, which this page sums up.</Empty>
        </Card>
      )}
    </Page>
  );
}
