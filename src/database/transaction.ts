import type pg from 'pg';
import { classify } from './failures.js';

/** How long a rollback waits behind a running query before the connection is cut. */
const ROLLBACK_PATIENCE_MS = 2000;

/** One database transaction, on a connection of its own. */
export class Transaction {
  open = true;
  readonly beforeCommit: (() => Promise<void>)[] = [];
  readonly afterCommit: (() => void)[] = [];
  readonly collected = new Map<object, unknown[]>();
  private broken = false;

  constructor(
    readonly owner: object,
    readonly pool: pg.Pool,
    readonly client: pg.PoolClient,
  ) {
    client.on('error', this.onError);
  }

  async begin(): Promise<void> {
    await this.order('BEGIN');
  }

  async commit(): Promise<void> {
    this.open = false;
    const { command } = await this.order('COMMIT');
    // PostgreSQL answers so, with no error, when a failed query was caught and ignored.
    if (command === 'ROLLBACK') throw new Error('The transaction was rolled back, because a query in it had failed.');
  }

  async rollback(): Promise<void> {
    this.open = false;
    let timer: NodeJS.Timeout | undefined;
    const impatience = new Promise((_, reject) => (timer = setTimeout(reject, ROLLBACK_PATIENCE_MS)));
    await Promise.race([this.client.query('ROLLBACK'), impatience]).catch(this.onError);
    clearTimeout(timer);
  }

  release(): void {
    if (!this.broken) this.client.off('error', this.onError);
    this.client.release(this.broken);
  }

  private order(sql: string): Promise<pg.QueryResult> {
    return this.client.query(sql).catch((error: unknown) => {
      throw classify(error);
    });
  }

  private readonly onError = (): void => {
    this.broken = true;
  };
}
