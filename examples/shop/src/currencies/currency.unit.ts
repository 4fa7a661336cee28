import { Command, CommandRefusal, NoParams, Unit, type CommandContext } from 'purser';
import type { EntityManager } from 'typeorm';
import { Good } from '../goods/good.entity.js';
import { Currency } from './currency.entity.js';
import { CurrencyChange, CurrencyCode, NewCurrency } from './currency.params.js';

@Unit({ name: 'SHOP_CURRENCY', summary: 'The currencies that goods are priced in, and their rates.' })
export class CurrencyUnit {
  @Command({ summary: 'All currencies, as the table `currency`.', effect: 'read' })
  async list(_: NoParams, { db }: CommandContext) {
    return { tables: { currency: await db.manager.find(Currency, { order: { code: 'ASC' } }) } };
  }

  @Command({ summary: 'Adds a currency.', effect: 'additive' })
  async add({ code, name, rate }: NewCurrency, { db }: CommandContext) {
    const sql = 'INSERT INTO shop_currencies (code, name, rate) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING';
    if ((await db.execute(sql, [code, name, rate])) === 0) throw new CommandRefusal('currency_exists', { code });
    return { detail: { code, name, rate } };
  }

  @Command({ summary: "Changes a currency's name or rate.", effect: 'overwrite' })
  async update({ code, ...change }: CurrencyChange, { db }: CommandContext) {
    const current = await lock(db.manager, code);
    const { name = current.name, rate = current.rate } = change;
    await db.manager.update(Currency, { code }, { name, rate });
    return { detail: { code, name, rate } };
  }

  @Command({ summary: 'Removes a currency that no good is priced in.', effect: 'destructive' })
  async remove({ code }: CurrencyCode, { db }: CommandContext) {
    await lock(db.manager, code);
    const goods = await db.manager.countBy(Good, { currency: code });
    if (goods > 0) throw new CommandRefusal('currency_in_use', { goods });
    await db.manager.delete(Currency, { code });
    return { detail: { removed: code } };
  }
}

async function lock(manager: EntityManager, code: string): Promise<Currency> {
  const currency = await manager.findOne(Currency, { where: { code }, lock: { mode: 'pessimistic_write' } });
  if (!currency) throw new CommandRefusal('unknown_currency', { currency: code });
  return currency;
}
