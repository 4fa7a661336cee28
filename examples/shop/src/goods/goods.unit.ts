import { Command, CommandRefusal, NoParams, Unit, type CommandContext } from 'purser';
import { Attachment } from './attachment.entity.js';
import { Good } from './good.entity.js';
import { ImportGoods, ListGoods, Sku, type GoodRow } from './goods.params.js';

const BATCH = 2000;

const UPSERT = `
  INSERT INTO shop_goods AS old (sku, name, price, currency)
  SELECT * FROM json_to_recordset($1) AS sent (sku text, name text, price numeric, currency text)
  ON CONFLICT (sku) DO UPDATE SET name = excluded.name, price = excluded.price, currency = excluded.currency
  WHERE (old.name, old.price, old.currency) <> (excluded.name, excluded.price, excluded.currency)`;

@Unit({ name: 'SHOP_GOODS', summary: 'The goods on sale, with their prices and attached files.' })
export class GoodsUnit {
  @Command({ summary: 'Adds or replaces goods by `sku`. Of rows with one `sku`, the last wins.', effect: 'overwrite' })
  async import({ goods }: ImportGoods, { db, progress }: CommandContext) {
    // Two imports that met the same goods in different orders would deadlock.
    await db.lock('shop-goods-import');
    const currencies = await db.query<{ code: string }>('SELECT code FROM shop_currencies FOR KEY SHARE');
    const known = new Set(currencies.map(({ code }) => code));

    let imported = 0;
    for await (const batch of goods.batches(BATCH)) {
      const stray = batch.find(({ currency }) => !known.has(currency));
      if (stray) throw new CommandRefusal('unknown_currency', { currency: stray.currency, sku: stray.sku });
      // One statement cannot change a row twice.
      const latest = new Map(batch.map((good) => [good.sku, good]));
      await db.execute(UPSERT, [JSON.stringify([...latest.values()])]);
      progress((imported += batch.length), goods.count);
    }
    return { detail: { imported } };
  }

  @Command({ summary: 'One page of goods by `sku`, as the table `goods`.', effect: 'read' })
  async list({ page, page_size }: ListGoods, { db }: CommandContext) {
    const skip = (page - 1) * page_size;
    const goods = await db.manager.find(Good, { order: { sku: 'ASC' }, skip, take: page_size + 1 });
    return { detail: { page, has_more: goods.length > page_size }, tables: { goods: goods.slice(0, page_size) } };
  }

  @Command({ summary: 'All goods by `sku`, as the table `goods`.', effect: 'read' })
  export(_: NoParams, context: CommandContext) {
    return { tables: { goods: allGoods(context) } };
  }

  @Command({ summary: 'Attaches files to goods. `element` is a `sku`.', effect: 'additive', takesFiles: true })
  async attach(_: NoParams, { db, files, releaseFile }: CommandContext) {
    if (files.length === 0) throw new CommandRefusal('no_files');
    for (const { id, element: sku, name, size, sha256 } of files) {
      if (!(await db.manager.existsBy(Good, { sku }))) throw new CommandRefusal('unknown_sku', { sku });
      const added = await db.execute(
        `INSERT INTO shop_attachments (sku, name, sha256, size, file_id) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING`,
        [sku, name, sha256, size, id],
      );
      // The good has this very file already.
      if (added === 0) await releaseFile(id);
    }
    return { detail: { attached: files.length } };
  }

  @Command({ summary: "A good's files, as the table `attachments`.", effect: 'read' })
  async attachments({ sku }: Sku, { db }: CommandContext) {
    const found = await db.manager.find(Attachment, { where: { sku }, order: { name: 'ASC', sha256: 'ASC' } });
    return { tables: { attachments: found.map(({ name, size, sha256 }) => ({ name, size, sha256 })) } };
  }
}

/** Each batch starts after the last `sku` of the one before, so the millionth row costs what the first does. */
async function* allGoods({ db, progress }: CommandContext): AsyncGenerator<GoodRow[]> {
  const sql = `SELECT sku, name, price::float8, currency FROM shop_goods WHERE sku > $1 ORDER BY sku LIMIT ${BATCH}`;
  let exported = 0;
  for (let after: string | undefined = ''; after !== undefined;) {
    const batch: GoodRow[] = await db.query<GoodRow>(sql, [after]);
    yield batch;
    progress((exported += batch.length));
    after = batch[BATCH - 1]?.sku;
  }
}
