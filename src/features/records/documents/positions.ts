/**
 * Gives each section of a document its position. `known` has the positions of the existing sections. If these are still
 * in order, they stay and new sections go in between, because peers never hear of a move. Otherwise all are renumbered.
 */
export function positionsOf(known: readonly (number | undefined)[]): number[] {
  const positions: number[] = [];
  let [previous, nextAt] = [0, -1];
  for (const [at, own] of known.entries()) {
    while (nextAt < at || (nextAt < known.length && known[nextAt] === undefined)) nextAt++;
    const next = known[nextAt];
    const position = own ?? (next === undefined ? previous + 1 : previous + (next - previous) / (nextAt - at + 1));
    if (position <= previous || position > known.length + 1e6) return known.map((_, index) => index + 1);
    positions.push((previous = position));
  }
  return positions;
}
