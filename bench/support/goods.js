import { appendFileSync, writeFileSync } from 'node:fs';

const BATCH = 10_000;

/** The goods come in the order of their `sku`, so an export of them is the same file again. */
function goodAt(index) {
  const sku = `sku-${String(index).padStart(8, '0')}`;
  return { sku, name: `Crème kettle no. ${index}`, price: (index % 40_000) / 4, currency: index % 3 ? 'EUR' : 'USD' };
}

export const asCsv = (good) => Object.values(good).join(',');

/** Writes a file of the example shop's goods, by default as JSONL. */
export function writeGoods(path, rows, lineOf = JSON.stringify) {
  writeFileSync(path, '');
  for (let from = 0; from < rows; from += BATCH) {
    const lines = Array.from({ length: Math.min(BATCH, rows - from) }, (_, at) => `${lineOf(goodAt(from + at))}\n`);
    appendFileSync(path, lines.join(''));
  }
}
