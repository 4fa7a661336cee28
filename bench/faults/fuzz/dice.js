import { createHash } from 'node:crypto';

/** Random choices that the same seed repeats. */
export function diceOf(seed) {
  let [block, used] = [Buffer.from(String(seed)), Infinity];
  const fraction = () => {
    if (used >= block.length) [block, used] = [createHash('sha512').update(block).digest(), 0];
    return block.readUInt32LE((used += 4) - 4) / 2 ** 32;
  };
  const below = (count) => Math.floor(fraction() * count);
  return {
    below,
    chance: (share) => fraction() < share,
    pick: (items) => items[below(items.length)],
    /** From `least` to `most` things. */
    some: (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index)),
  };
}
