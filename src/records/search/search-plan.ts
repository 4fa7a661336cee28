import type { Corpus, TermCount } from './term-statistics.js';

/** A longer question is searched by its rarest terms. */
const MOST_TERMS = 48;

/** The postings that one search reads, however large its lanes are. */
export const POSTINGS_BUDGET = 12_000;

export interface WeightedTerm {
  readonly term: string;
  readonly idf: number;
}

/** How far down one lane's list for a term a search reads. */
export interface ListRead extends WeightedTerm {
  readonly lane_id: string;
  readonly depth: number;
}

export interface SearchPlan {
  readonly terms: WeightedTerm[];
  readonly reads: ListRead[];
  readonly averageLength: number;
}

export function planOf({ documents, length, counts }: Corpus, leastDepth: number): SearchPlan {
  const holders = new Map<string, number>();
  for (const count of counts) holders.set(count.term, (holders.get(count.term) ?? 0) + count.documents);
  const terms = [...holders]
    .map(([term, held]) => ({ term, idf: Math.log(1 + (documents - held + 0.5) / (held + 0.5)) }))
    .sort((a, b) => b.idf - a.idf || (a.term < b.term ? -1 : 1))
    .slice(0, MOST_TERMS);

  const lists = terms.flatMap(({ term, idf }) =>
    counts.filter((count) => count.term === term).map((count) => ({ ...count, idf })),
  );
  const depth = Math.max(depthWithinBudget(lists), leastDepth);
  const reads = lists.map(({ lane_id, term, idf }) => ({ lane_id, term, idf, depth }));
  return { terms, reads, averageLength: length / documents };
}

/** Short lists are read whole, and the long ones share what is left. */
function depthWithinBudget(lists: TermCount[]): number {
  const sizes = lists.map(({ documents }) => documents).sort((a, b) => a - b);
  let left = POSTINGS_BUDGET;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return POSTINGS_BUDGET;
}
