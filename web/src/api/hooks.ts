import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { call, type Input, type Operation, type Reply } from './client';

interface ReadOptions {
  readonly enabled?: boolean;
  readonly refetchInterval?: number | false;
  readonly staleTime?: number;
}

export function useRead<Op extends Operation>(op: Op, input: Input<Op>, options: ReadOptions = {}) {
  return useQuery({ queryKey: [op, input], queryFn: ({ signal }) => call(op, input, signal), ...options });
}

/** A list that follows `next_cursor`. Its `data` is the items of all pages so far. */
export function useList<Op extends Operation, Item>(
  op: Op,
  input: Input<Op>,
  itemsOf: (page: Reply<Op>) => Item[] | undefined,
  options: ReadOptions = {},
) {
  return useInfiniteQuery({
    queryKey: [op, input, 'pages'],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor, signal }) => call(op, { ...input, cursor }, signal),
    getNextPageParam: (page) => (page as { next_cursor?: string }).next_cursor,
    select: ({ pages }) => pages.flatMap((page) => itemsOf(page) ?? []),
    ...options,
  });
}

/** A change. Whatever is on the screen is read again afterwards, also after a refusal, which may mean it is stale. */
export function useWrite<Op extends Operation>(op: Op) {
  const cache = useQueryClient();
  return useMutation({
    mutationFn: (input: Input<Op>) => call(op, input),
    onSettled: () => cache.invalidateQueries(),
  });
}
