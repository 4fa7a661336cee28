import { IsNumber, IsOptional, IsPositive, Length, Matches } from 'class-validator';
import { Doc } from 'purser';

export class CurrencyCode {
  @Doc('Such as USD.')
  @Matches(/^[A-Z0-9]{2,10}$/)
  code!: string;
}

export class NewCurrency extends CurrencyCode {
  @Length(1, 200)
  name!: string;

  @Doc('How much of it one US dollar buys.')
  @IsNumber()
  @IsPositive()
  rate!: number;
}

export class CurrencyChange extends CurrencyCode {
  @IsOptional()
  @Length(1, 200)
  name?: string;

  @IsOptional()
  @IsNumber()
  @IsPositive()
  rate?: number;
}
