// Files of goods, whole and damaged, which are uploaded, imported and read.
import { isDeepStrictEqual } from 'node:util';
import { rest } from '../inputs/wire.js';
import { mangleBytes, mangleValue } from './mangle.js';
import { AWKWARD_TEXT } from './odd-values.js';

const jsonOf = (rows) => rows.map((row) => JSON.stringify(row));
const LAYOUTS = [
  (rows) => `${jsonOf(rows).join('\n')}\n`,
  (rows) => jsonOf(rows).join('\r\n'),
  (rows) => jsonOf(rows).join('\r'),
  (rows) => `\n${jsonOf(rows).join('\n \n')}\n\n`,
  (rows) => JSON.stringify(rows),
  (rows) => JSON.stringify(rows, null, 2),
];
const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];

export async function fuzzRowFiles({ stage, dice, findings }, count) {
  const key = await stage.keyFor('importer');
  await stage.server.rest('POST /tools/SHOP_CURRENCY/add', { params: { code: 'FUZZ', name: 'Fuzz', rate: 1 } });
  const tally = { all: count, whole: 0, imported: 0 };

  for (let made = 0; made < count; made++) {
    // Past 128 KiB a file is kept on the disk, and is read in several pieces.
    const rows = dice.some(1, dice.chance(0.02) ? 4000 : 8, (index) => ({
      sku: `fuzz-${index}`,
      name: dice.some(1, 3, () => dice.pick(AWKWARD_TEXT)).join(''),
      price: dice.below(10_000) / 100,
      currency: 'FUZZ',
    }));
    const damage = dice.pick(['none', 'rows', 'bytes', 'bytes']);
    const text = dice.pick(LAYOUTS)(damage === 'rows' ? mangleValue(dice, rows) : rows);
    const bytes = damage === 'bytes' ? mangleBytes(dice, text) : dice.pick(ENCODINGS)(text);
    const input = JSON.stringify(bytes.toString('latin1'));
    const send = async (line, body) => (await findings.send(line, rest(key, line, body), input)).reply;

    await send('PUT /files/goods.jsonl', bytes);
    await send('GET /file-text/goods.jsonl');
    const { ok, detail } = await send('POST /tools/SHOP_GOODS/import', { params: { goods: { file: 'goods.jsonl' } } });
    if (ok) tally.imported++;
    if (damage !== 'none') continue;

    tally.whole++;
    const stored = await storedGoods(stage, key);
    const isIntact =
      detail?.imported === rows.length && rows.every((row) => isDeepStrictEqual(stored.get(row.sku), row));
    if (!isIntact) findings.add('A whole file was refused or misread.', input);
  }
  return tally;
}

async function storedGoods({ send }, key) {
  const { reply } = await send(rest(key, 'POST /tools/SHOP_GOODS/export'));
  const lines = String((await send(rest(key, `GET /refs/${reply.tables.goods.ref}`))).bytes).split('\n');
  return new Map(
    lines
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .map((good) => [good.sku, good]),
  );
}
