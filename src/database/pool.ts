import { AsyncLocalStorage } from 'node:async_hooks';
import pg from 'pg';
import { messageOf } from '../kernel/index.js';
import { classify, DatabaseUnavailable } from './failures.js';
import type { Transaction } from './transaction.js';

/** Set while the code that runs belongs to a transaction. */
export const transactionScope = new AsyncLocalStorage<Transaction>();

type ConnectCallback = Parameters<pg.Pool['connect']>[0];

/**
 * Refuses a second connection to code that holds one. On the embedded database it would wait for itself for ever,
 * and on PostgreSQL it would quietly work outside the transaction.
 */
export class GuardedPool extends pg.Pool {
  override connect(): Promise<pg.PoolClient>;
  override connect(callback: ConnectCallback): void;
  override connect(callback?: ConnectCallback): Promise<pg.PoolClient> | undefined {
    this.assertOutsideTransaction();
    if (!callback) return super.connect();
    super.connect(callback);
    return undefined;
  }

  /** How long a call may wait for a connection. */
  get waitSeconds(): number {
    return (this.options.connectionTimeoutMillis ?? 0) / 1000;
  }

  /** A transaction's own connection, which it must release. */
  async take(): Promise<pg.PoolClient> {
    try {
      return await super.connect();
    } catch (error) {
      throw new DatabaseUnavailable(messageOf(error), { cause: error });
    }
  }

  /** Lends a connection for one trip to the database. */
  async borrow<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    this.assertOutsideTransaction();
    const client = (await this.take()).on('error', ignore);
    let lost = false;
    try {
      return await work(client);
    } catch (error) {
      const failure = classify(error);
      lost = failure instanceof DatabaseUnavailable;
      throw failure;
    } finally {
      client.off('error', ignore).release(lost);
    }
  }

  assertOutsideTransaction(): void {
    const scope = transactionScope.getStore();
    if (scope?.open && scope.pool === this) {
      throw new Error("A query slipped out of its transaction. Reach the database through the call's own `db`.");
    }
  }
}

function ignore(): void {
  // A lost connection also fails the query that is waiting on it.
}
