import { Module } from '@nestjs/common';
import { Declares } from 'purser';
import { Currency } from './currencies/currency.entity.js';
import { CurrencyUnit } from './currencies/currency.unit.js';
import { Attachment } from './goods/attachment.entity.js';
import { Good } from './goods/good.entity.js';
import { GoodsUnit } from './goods/goods.unit.js';
import { Shop1798000100000 } from './migrations/1798000100000-shop.js';

@Declares({ entities: [Currency, Good, Attachment], migrations: [Shop1798000100000] })
@Module({ providers: [CurrencyUnit, GoodsUnit] })
export default class ShopModule {}
