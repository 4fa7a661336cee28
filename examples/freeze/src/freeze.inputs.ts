import { Length, Matches } from 'class-validator';
import { Doc } from 'purser';

export class FrozenUnit {
  @Doc('Such as SHOP_GOODS.')
  @Matches(/^[A-Z][A-Z0-9_]{0,63}$/)
  unit!: string;
}

export class NewFreeze extends FrozenUnit {
  @Doc('Shown to whoever is turned away.')
  @Length(1, 200)
  reason!: string;
}
