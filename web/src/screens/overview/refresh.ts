/** The page is one that people leave open. */
export const LIVE = { refetchInterval: 15_000 };

/** For reads that cost the server more. */
export const SLOW = { refetchInterval: 60_000, staleTime: 30_000 };
