import { useRef, useState } from 'react';
import { ApiError, hasCode, useWrite, type Input } from '../../api';
import { Card, ErrorNote } from '../../components';
import { CommandForm } from './command-form';
import { callOf, useOwnRequests } from './own-requests';
import type { Command } from './parts';
import { randomId } from './random-id';
import { Result, TraceLink } from './result';
import { WaitingRequest } from './waiting-request';

type Call = Input<'tool_run'>;

export function Runner({ unit, command }: { unit: string; command: Command }) {
  const run = useWrite('tool_run');
  const own = useOwnRequests(`${unit} ${command.command}`);
  const requests = own.data?.filter((request) => request.unit === unit && request.command === command.command) ?? [];
  // The server does not give secrets back, so the calls that asked are kept while the page is open.
  const [asked, setAsked] = useState<ReadonlyMap<unknown, Call>>(new Map());
  const intent = useRef<{ json: string; key: string }>(undefined);

  /** Until a call succeeds, the same values keep their key, so a retry after a lost answer cannot run twice. */
  const start = (call: Call) => {
    const json = JSON.stringify(call);
    if (intent.current?.json !== json) intent.current = { json, key: randomId(16) };
    const keyed = { ...call, idempotency_key: intent.current.key };
    run.mutate(keyed, {
      onSuccess: () => (intent.current = undefined),
      onError: (error) => {
        if (!(error instanceof ApiError)) return;
        if (error.code === 'idempotency_conflict') intent.current = undefined;
        if (error.code === 'approval_required') setAsked((all) => new Map(all).set(error.fields.approval_id, call));
      },
    });
  };
  const startAfresh = () => {
    intent.current = undefined;
    run.reset();
  };

  const failure = run.error instanceof ApiError ? run.error.fields : {};
  const isWaiting = hasCode(run.error, 'approval_required') && asked.has(failure.approval_id) && requests.length > 0;
  return (
    <>
      <CommandForm
        command={command}
        write={{ error: isWaiting ? undefined : run.error, isPending: run.isPending }}
        onRun={(values) => start({ unit, command: command.command, ...values })}
      />
      {typeof failure.call_id === 'string' && <TraceLink callId={failure.call_id} />}
      {hasCode(run.error, 'outcome_unknown') && (
        <div className="note warn">
          <p>These values will not run again by themselves. Check what the call did before you allow that.</p>
          <button type="button" className="push" onClick={startAfresh}>
            Allow a new run
          </button>
        </div>
      )}
      {command.needs_approval && <ErrorNote error={own.error} onRetry={() => own.refetch()} />}
      {requests.length > 0 && (
        <Card title="Your requests for approval">
          {requests.map((request) => {
            const { approval_id } = request;
            const call = asked.get(approval_id) ?? callOf(request);
            const onRun = call && (() => start({ ...call, approval_id }));
            return <WaitingRequest key={approval_id} request={request} isRunning={run.isPending} onRun={onRun} />;
          })}
        </Card>
      )}
      {run.data && <Result key={run.data.call_id} reply={run.data} />}
    </>
  );
}
