import { useState } from 'react';
import { Link } from 'react-router';
import { Card, Empty, Facts, Id, Loaded, More, Page, paths, State, Time } from '../../components';
import { useSession } from '../../shell/session';
import { dateOf, Mark } from './days';
import { EvidenceList, TickLine } from './entries';
import { RecipeName } from './places';
import { EvidenceDialog, FinishDialog, TickDialog } from './run-dialogs';
import { isRetryable, StartButton } from './start-button';
import { StepText } from './step-text';
import { useRun, type Run, type RunStep } from './use-run';

export function RunPage({ target, runId }: { target: string; runId: string }) {
  const { can } = useSession();
  const query = useRun(target, runId);
  // Kept here, so that a form stays open when somebody else finishes the run.
  const [task, setTask] = useState<'evidence' | 'finish' | RunStep>();
  const run = query.data;
  const working = run?.open === true && can('runbooks:run');
  const dialog = run && { target, run, onClose: () => setTask(undefined) };
  return (
    <Page
      title={run ? `Run of ${dateOf(run.day)}` : 'Run'}
      parent={{ to: paths.target(target), label: target }}
      meta={run && <State value={run.outcome ?? 'open'} />}
      actions={
        working ? (
          <>
            <button type="button" onClick={() => setTask('evidence')}>
              Add evidence
            </button>
            <button type="button" className="primary" onClick={() => setTask('finish')}>
              Finish
            </button>
          </>
        ) : (
          isRetryable(run?.outcome) && <StartButton target={target} retryOf={runId} />
        )
      }
    >
      <Loaded query={query}>
        {(shown) => (
          <div className="with-aside">
            <div className="stack">
              <Steps run={shown} onPick={working ? setTask : undefined} />
              <Card title="Evidence" flush>
                <EvidenceList run={shown} />
                <More list={query} />
              </Card>
            </div>
            <About target={target} run={shown} />
          </div>
        )}
      </Loaded>
      {dialog && task === 'evidence' && <EvidenceDialog {...dialog} />}
      {dialog && task === 'finish' && <FinishDialog {...dialog} />}
      {dialog && typeof task === 'object' && <TickDialog {...dialog} step={task} />}
    </Page>
  );
}

function Steps({ run, onPick }: { run: Run; onPick?: (step: RunStep) => void }) {
  const { done, total } = run.progress;
  return (
    <Card
      title="Steps"
      flush
      actions={
        <span className="muted">
          {done} of {total} done
        </span>
      }
    >
      {total === 0 && <Empty>No steps.</Empty>}
      <ol className="run-steps">
        {run.checklist.map((step, index) => {
          const verb = step.done ? 'Untick' : 'Tick';
          return (
            <li key={step.id}>
              <span role="img" aria-label={step.done ? 'Done' : 'Not done'}>
                <Mark state={step.done ? 'completed' : 'due'} />
              </span>
              <div>
                <StepText step={step} />
                <TickLine run={run} stepId={step.id} />
              </div>
              {onPick && (
                <button type="button" aria-label={`${verb} step ${index + 1}`} onClick={() => onPick(step)}>
                  {verb}
                </button>
              )}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

function About({ target, run }: { target: string; run: Run }) {
  const { can } = useSession();
  const { run_id, actor, retry_of } = run;
  return (
    <Card title="About this run">
      <Facts
        items={{
          Run: <Id value={run_id} />,
          By: actor.principal,
          Profile: actor.profile,
          Started: <Time exact value={run.started_at} />,
          Finished: run.finished_at && <Time exact value={run.finished_at} />,
          'Retry of': retry_of && <Id value={retry_of} to={paths.run(target, retry_of)} />,
          Recipe: (
            <>
              <RecipeName name={run.recipe.id} />
              {run.custom && ', edited for this target'}
            </>
          ),
          Audit: can('audit:read') && <Link to={paths.trace({ run_id })}>Trace this run</Link>,
        }}
      />
    </Card>
  );
}
