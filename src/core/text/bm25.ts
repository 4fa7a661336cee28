/** BM25's usual constants: how soon repeats of a term stop counting, and how much a text's length matters. */
const K1 = 1.2;
const B = 0.75;

/** What one term adds to a text's BM25 score. `relativeLength` is the text's length divided by the average. */
export function termScore(idf: number, frequency: number, relativeLength: number, k1 = K1): number {
  return (idf * frequency * (k1 + 1)) / (frequency + k1 * (1 - B + B * relativeLength));
}

/** The inverse document frequency of a term that `matching` of `total` texts hold. */
export function idfOf(total: number, matching: number): number {
  return Math.log(1 + (total - matching + 0.5) / (matching + 0.5));
}
