import { IsInt, IsNumber, Length, Max, Min } from 'class-validator';
import { Doc, Rows, type RowStream } from 'purser';

export class Sku {
  @Length(1, 200)
  sku!: string;
}

export class GoodRow extends Sku {
  @Length(1, 10_000)
  name!: string;

  @IsNumber()
  @Min(0)
  price!: number;

  @Doc('A code from SHOP_CURRENCY.list.')
  @Length(1, 20)
  currency!: string;
}

export class ImportGoods {
  @Rows(() => GoodRow)
  goods!: RowStream<GoodRow>;
}

export class ListGoods {
  @IsInt()
  @Min(1)
  @Max(1_000_000_000)
  page: number = 1;

  @IsInt()
  @Min(1)
  @Max(10_000)
  page_size: number = 100;
}
