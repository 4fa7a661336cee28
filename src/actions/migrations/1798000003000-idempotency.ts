import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Idempotency1798000003000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE idempotency_keys (
        principal text COLLATE "C" NOT NULL,
        profile_id uuid NOT NULL,
        key text COLLATE "C" NOT NULL,
        fingerprint text NOT NULL,
        reply json,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (principal, profile_id, key)
      );
      CREATE INDEX idempotency_keys_age ON idempotency_keys (created_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE idempotency_keys');
  }
}
