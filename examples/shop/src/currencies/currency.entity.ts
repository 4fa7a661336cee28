import { Check, Column, Entity, PrimaryColumn } from 'typeorm';
import { asNumber } from '../as-number.js';

@Entity('shop_currencies')
@Check('shop_currencies_rate', 'rate > 0')
export class Currency {
  @PrimaryColumn('text', { collation: 'C', primaryKeyConstraintName: 'shop_currencies_pk' })
  code!: string;

  @Column('text')
  name!: string;

  @Column('numeric', { transformer: asNumber })
  rate!: number;
}
