import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Shop1798000100000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE shop_currencies (
        code text COLLATE "C" CONSTRAINT shop_currencies_pk PRIMARY KEY,
        name text NOT NULL,
        rate numeric NOT NULL CONSTRAINT shop_currencies_rate CHECK (rate > 0)
      );
      INSERT INTO shop_currencies VALUES ('USD', 'US dollar', 1), ('EUR', 'Euro', 0.92);

      CREATE TABLE shop_goods (
        sku text COLLATE "C" CONSTRAINT shop_goods_pk PRIMARY KEY,
        name text NOT NULL,
        price numeric NOT NULL CONSTRAINT shop_goods_price CHECK (price >= 0),
        currency text COLLATE "C" NOT NULL CONSTRAINT shop_goods_currency REFERENCES shop_currencies
      );

      CREATE TABLE shop_attachments (
        sku text COLLATE "C" CONSTRAINT shop_attachments_good REFERENCES shop_goods,
        name text COLLATE "C",
        file_id text NOT NULL,
        size bigint NOT NULL,
        sha256 text NOT NULL,
        CONSTRAINT shop_attachments_pk PRIMARY KEY (sku, name, sha256)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE shop_attachments, shop_goods, shop_currencies');
  }
}
