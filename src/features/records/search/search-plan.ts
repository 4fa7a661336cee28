import { idfOf } from '../../../core/text/index.js';
import type { Corpus } from './term-statistics.js';

/** If a query has more terms than this, only the rarest ones are used. */
const MAX_TERMS = 48;

/** BM25's `k1`. It is below the usual 1.2, so that one term that is repeated counts for less than several. */
export const K1 = 0.9;

/** About how many postings one search reads, however large its lanes are. */
export const POSTINGS_BUDGET = 10_000;

export interface WeightedTerm {
  readonly term: string;
  readonly idf: number;
}

/** How many postings a search reads for one term in one lane. */
export interface ListRead extends WeightedTerm {
  readonly lane_id: string;
  readonly depth: number;
  /** The number of blocks that hold about `depth` postings, or `null` for all. */
  readonly blocks: number | null;
}

export interface SearchPlan {
  readonly terms: WeightedTerm[];
  readonly reads: ListRead[];
  readonly averageLength: number;
}

export function planOf({ documents, length, counts }: Corpus, minDepth: number): SearchPlan {
  const documentsByTerm = new Map<string, number>();
  for (const count of counts) documentsByTerm.set(count.term, (documentsByTerm.get(count.term) ?? 0) + count.documents);
  const terms = [...documentsByTerm]
    .map(([term, matching]) => ({ term, idf: idfOf(documents, matching) }))
    .sort((a, b) => b.idf - a.idf || (a.term < b.term ? -1 : 1))
    .slice(0, MAX_TERMS);

  let budget = POSTINGS_BUDGET;
  const reads = terms.flatMap(({ term, idf }) => {
    // The rarest terms are the most selective, so they use the budget first. A term's part of the budget is divided
    // between the lanes in proportion to their matching records.
    const matching = documentsByTerm.get(term) ?? 0;
    const taken = Math.min(matching, Math.max(budget, minDepth));
    budget -= taken;
    return counts
      .filter((count) => count.term === term)
      .map(({ lane_id, documents, blocks }) => {
        const partOf = (whole: number) => Math.ceil((whole * taken) / matching);
        return { lane_id, term, idf, depth: partOf(documents), blocks: taken < matching ? partOf(blocks) + 1 : null };
      });
  });
  return { terms, reads, averageLength: length / documents };
}
