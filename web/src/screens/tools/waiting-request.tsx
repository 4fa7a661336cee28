import { Id, Json, State, Time } from '../../components';
import type { OwnRequest } from './own-requests';

interface WaitingProps {
  request: OwnRequest;
  isRunning: boolean;
  /** Missing when the call's values are not all known. */
  onRun?: () => void;
}

export function WaitingRequest({ request, isRunning, onRun }: WaitingProps) {
  const { approval_id, state, note, params, files } = request;
  const sentences = {
    pending: 'Nothing has run yet. Another person must approve this first.',
    approved: onRun
      ? 'It is approved, and can run once.'
      : 'It is approved, but has secret or large values. Enter the same values and ask again, and then you can run it.',
    denied: note ? `It was denied: ${note}` : 'It was denied.',
  };
  return (
    <div className="own-request stack">
      <div className="row">
        <State value={state} />
        <span className="text grow" role="status">
          {sentences[state]}
        </span>
        {state === 'approved' && onRun && (
          <button type="button" className="primary" aria-busy={isRunning} onClick={() => isRunning || onRun()}>
            Run as approved
          </button>
        )}
      </div>
      <details>
        <summary className="muted small">
          What <Id value={approval_id} /> asks for, until <Time value={request.expires_at} />
        </summary>
        {request.abridged ? (
          <p className="muted">Its values are too large to show here.</p>
        ) : (
          <Json label={`Values of ${approval_id}`} value={{ params, files }} />
        )}
      </details>
    </div>
  );
}
