import { createHash } from 'node:crypto';

/** Random choices that a seed repeats. */
export function chanceOf(seed) {
  let drawn = 0;
  const share = () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(share() * (most - least + 1));
  return { between, happens: (odds) => share() < odds, oneOf: (items) => items[between(0, items.length - 1)] };
}
