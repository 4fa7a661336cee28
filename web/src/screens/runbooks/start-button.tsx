import { useNavigate } from 'react-router';
import { useWrite } from '../../api';
import { ErrorNote, paths } from '../../components';
import { useSession } from '../../shell/session';

export const isRetryable = (state: string | null | undefined) => state === 'failed' || state === 'abandoned';

/** Leads to the new run, or to the one that existed already. */
export function StartButton({ target, retryOf }: { target: string; retryOf?: string }) {
  const navigate = useNavigate();
  const start = useWrite('runbook_start');
  if (!useSession().can('runbooks:run')) return null;
  const submit = () =>
    start.mutate(
      { target, retry_of: retryOf },
      { onSuccess: ({ run_id }) => void navigate(paths.run(target, run_id)) },
    );
  return (
    <>
      <ErrorNote error={start.error} />
      <button
        type="button"
        className={retryOf ? undefined : 'primary'}
        aria-busy={start.isPending}
        onClick={() => start.isPending || submit()}
      >
        {retryOf ? 'Retry' : 'Start a run'}
      </button>
    </>
  );
}
