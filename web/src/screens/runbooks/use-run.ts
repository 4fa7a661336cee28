import { useInfiniteQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { call, hasCode, type Reply } from '../../api';

export type Run = NonNullable<Reply<'runbook_last_run'>['last_run']>;
export type RunStep = Run['checklist'][number];

const FOLLOW_MS = 5000;

/** A run, followed while it is open. Its cursor is inside the run, where `useList` does not look. */
export function useRun(target: string, run_id: string) {
  return useInfiniteQuery({
    queryKey: ['run', target, run_id],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor, signal }) => call('runbook_last_run', { target, run_id, cursor }, signal),
    getNextPageParam: (page) => page.last_run?.next_cursor,
    refetchInterval: ({ state }) => (state.data?.pages[0]?.last_run?.open ? FOLLOW_MS : false),
    select: ({ pages }): Run | undefined => {
      const parts = pages.flatMap((page) => page.last_run ?? []);
      const [ticks, evidence] = [parts.flatMap((part) => part.ticks), parts.flatMap((part) => part.evidence)];
      return parts[0] && { ...parts[0], ticks, evidence };
    },
  });
}

/** Addresses the run as it was when a form opened. Only a conflict, which the person sees, moves that on. */
export function useSeenRun(target: string, { run_id, revision }: Run, error: unknown) {
  const [seen, setSeen] = useState({ revision, error });
  if (error !== seen.error && hasCode(error, 'revision_conflict')) setSeen({ revision, error });
  return { target, run_id, expected_revision: seen.revision };
}
