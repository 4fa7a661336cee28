import { SqlValues, type Session } from '../../../core/database/index.js';
import { termScore } from '../../../core/text/index.js';
import { forEachPosting, postingsIn, ridOf } from './postings.js';
import { bestFirst, lengthPrior, type Hit } from './ranking.js';
import { K1, type SearchPlan } from './search-plan.js';

/** Returns an SQL condition that results must meet. */
export type Filter = (sql: SqlValues, ridColumn: string) => string;

export interface SeedQuery {
  readonly laneIds: readonly string[];
  readonly plan: SearchPlan;
  readonly count: number;
  readonly filter?: Filter;
}

/** A change that is not merged yet. Its frequencies are in the order of the plan's terms. */
type Change = [rid: number, sign: number, length: number, frequencies: (number | null)[]];

interface Lists {
  /** The bytes of each of the plan's reads, in order. */
  readonly postings: (Buffer | null)[];
  readonly changes: Change[];
}

/** SQL for the frequency of each wanted term in a row. The concatenation unpacks a long `terms` value only once. */
export const frequenciesOf = (wanted: string) =>
  `ARRAY(SELECT unpacked -> term FROM (SELECT terms || '{}' AS unpacked OFFSET 0) once, unnest(${wanted}) term)`;

/** Preselects the records with the highest scores, as far as the postings that the plan reads can show. */
export async function findSeeds(db: Session, query: SeedQuery): Promise<number[]> {
  const { terms, reads, averageLength } = query.plan;
  const { postings, changes } = await readLists(db, query);
  const scores = new Map<number, number>();
  const priors: number[] = [];
  for (const [index, { term, idf }] of terms.entries()) {
    const add = (rid: number, frequency: number, length: number) => {
      const prior = (priors[length] ??= lengthPrior(length / averageLength));
      scores.set(rid, (scores.get(rid) ?? 0) + prior * termScore(idf, frequency, length / averageLength, K1));
    };
    // A record's last change replaces its stored posting.
    const changed = new Map<number, Change>();
    for (const change of changes) if (change[3][index]) changed.set(change[0], change);
    for (const [rid, sign, length, frequencies] of changed.values())
      if (sign > 0) add(rid, frequencies[index] ?? 0, length);
    for (const [at, bytes] of postings.entries()) {
      if (!bytes || reads[at]?.term !== term) continue;
      forEachPosting(bytes, (rid, frequency, length) => {
        if (changed.size === 0 || !changed.has(rid)) add(rid, frequency, length);
      });
    }
  }
  return best(scores, query.count);
}

/** Blocks and changes are read by one statement, because a merge moves postings from the one to the other. */
async function readLists(db: Session, { laneIds, plan, filter }: SeedQuery): Promise<Lists> {
  const sql = new SqlValues();
  const blocks = `SELECT postings FROM search_blocks WHERE lane_id = list.lane_id AND term = list.term
    ORDER BY density DESC, last_rid DESC`;
  const bytes = filter
    ? `SELECT string_agg(int8send(posting), '') FROM (
         SELECT posting FROM (SELECT posting, ${ridOf('posting')} AS rid FROM (${blocks}) block, ${postingsIn('postings')} stored) search_posting
         WHERE ${filter(sql, 'search_posting.rid')} LIMIT list.depth
       ) passed`
    : `SELECT string_agg(postings, '') FROM (${blocks} LIMIT list.blocks) densest`;
  const terms = `(SELECT ${sql.add(plan.terms.map(({ term }) => term))}::text[])::text[]`;
  const rows = await db.query<{ postings: Buffer | null; changes: Change[] | null }>(
    `SELECT (${bytes}) AS postings, CASE WHEN ordinality = 1 THEN (
       SELECT json_agg(json_build_array(rid, sign, length, ${frequenciesOf(terms)}) ORDER BY id) FROM search_changes search_change
       WHERE lane_id = ANY((SELECT ${sql.add(laneIds)}::uuid[])::uuid[]) AND terms ?| ${terms}
         AND (${filter?.(sql, 'search_change.rid') ?? 'true'})
     ) END AS changes
     FROM ROWS FROM (
       json_to_recordset(${sql.add(JSON.stringify(plan.reads))}) AS (lane_id uuid, term text, depth integer, blocks integer)
     ) WITH ORDINALITY list ORDER BY ordinality`,
    sql.values,
  );
  return { postings: rows.map(({ postings }) => postings), changes: rows[0]?.changes ?? [] };
}

/** In a tie, the newer record wins. Most scores are below the lowest one kept so far, and are never sorted. */
function best(scores: ReadonlyMap<number, number>, count: number): number[] {
  let [kept, lowest]: [Hit[], Hit | undefined] = [[], undefined];
  const prune = () => (kept = kept.sort(bestFirst).slice(0, count));
  scores.forEach((score, rid) => {
    if (lowest && score < lowest.score) return;
    if (kept.push({ rid, score }) === 4 * count) lowest = prune().at(-1);
  });
  return prune().map(({ rid }) => rid);
}
