import type { ReactNode } from 'react';
import { explain } from '../api';

export function ErrorNote({ error, onRetry }: { error: unknown; onRetry?: () => unknown }) {
  if (!error) return null;
  const { sentence, details } = explain(error);
  return (
    <div className="note bad" role="alert">
      <div>
        <p>{sentence}</p>
        {details.map((detail) => (
          <p key={detail} className="small">
            {detail}
          </p>
        ))}
      </div>
      {onRetry && (
        <button type="button" className="push" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}

export interface Readable<Data> {
  data: Data | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** Shows a read as loading or failed. What was read before stays on the screen when a refresh fails. */
export function Loaded<Data>({ query, children }: { query: Readable<Data>; children: (data: Data) => ReactNode }) {
  return (
    <>
      <ErrorNote error={query.error} onRetry={() => query.refetch()} />
      {query.data !== undefined
        ? children(query.data)
        : !query.error && (
            <p className="empty loading" role="status">
              Loading…
            </p>
          )}
    </>
  );
}
