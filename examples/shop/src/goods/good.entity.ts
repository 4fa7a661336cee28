import { Check, Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { asNumber } from '../as-number.js';
import { Currency } from '../currencies/currency.entity.js';

@Entity('shop_goods')
@Check('shop_goods_price', 'price >= 0')
export class Good {
  @PrimaryColumn('text', { collation: 'C', primaryKeyConstraintName: 'shop_goods_pk' })
  sku!: string;

  @Column('text')
  name!: string;

  @Column('numeric', { transformer: asNumber })
  price!: number;

  @Column({ type: 'text', collation: 'C' })
  @ForeignKey(() => Currency, { name: 'shop_goods_currency' })
  currency!: string;
}
