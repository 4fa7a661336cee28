import type pg from 'pg';
import { Batch, type Outcome, type Statement } from './batch.js';
import { classify } from './failures.js';
import { transactionScope } from './pool.js';

/** How long a rollback waits behind a running query before the connection is cut. */
const ROLLBACK_PATIENCE_MS = 2000;

/** One database transaction, on a connection of its own. */
export class Transaction {
  open = true;
  readonly beforeCommit: (() => Promise<void> | void)[] = [];
  readonly afterCommit: (() => void)[] = [];
  /** What `Session.collect` has gathered, by the function that flushes it. */
  readonly collected = new Map<object, unknown[]>();
  /** These go with the next statement that somebody waits for. */
  readonly deferred: Statement[] = [{ text: 'BEGIN' }];
  private queue: Promise<unknown> = Promise.resolve();
  /** Nobody waited for the statement that failed, so nobody may go on as if it had not. */
  private deferredFailure?: Error;
  private broken = false;

  constructor(
    readonly owner: object,
    readonly pool: pg.Pool,
    private readonly client: pg.PoolClient,
  ) {
    client.on('error', this.onError);
  }

  /** Runs the work as part of this transaction, then commits or rolls back, and gives the connection back. */
  async commitAfter<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      const result = await transactionScope.run(this, async () => {
        const value = await work();
        for (const step of this.beforeCommit) await step();
        return value;
      });
      await this.commit();
      return result;
    } catch (error) {
      await this.rollback();
      throw error;
    } finally {
      if (!this.broken) this.client.off('error', this.onError);
      this.client.release(this.broken);
    }
  }

  run(statement: Statement): Promise<Outcome> {
    const deferred = this.deferred.splice(0);
    return this.inTurn(() => this.send(deferred, statement));
  }

  /** For what a batch cannot hold: TypeORM's queries, and several statements in one text. */
  runUnprepared(text: string, values?: unknown[]): Promise<Outcome> {
    const deferred = this.deferred.splice(0);
    return this.inTurn(async () => {
      if (deferred.length > 0) await this.send(deferred);
      return this.client.query(text, values);
    });
  }

  private async commit(): Promise<void> {
    this.open = false;
    const { command } = await this.run({ text: 'COMMIT' });
    // PostgreSQL answers so, with no error, when a failed query was caught and ignored.
    if (command === 'ROLLBACK') throw new Error('The transaction was rolled back, because a query in it had failed.');
  }

  private async rollback(): Promise<void> {
    this.open = false;
    let timer: NodeJS.Timeout | undefined;
    const impatience = new Promise((_, reject) => (timer = setTimeout(reject, ROLLBACK_PATIENCE_MS)));
    await Promise.race([this.queue.then(() => this.client.query('ROLLBACK')), impatience]).catch(this.onError);
    clearTimeout(timer);
  }

  private async send(deferred: Statement[], awaited?: Statement): Promise<Outcome> {
    const batch = new Batch(awaited ? [...deferred, awaited] : deferred);
    try {
      return await batch.run(this.client);
    } catch (error) {
      if (batch.outcomes.length < deferred.length) this.deferredFailure = error as Error;
      throw error;
    }
  }

  private inTurn(work: () => Promise<Outcome>): Promise<Outcome> {
    const turn = this.queue.then(async () => {
      try {
        if (this.deferredFailure) throw this.deferredFailure;
        return await work();
      } catch (error) {
        throw classify(error);
      }
    });
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  private readonly onError = (): void => {
    this.broken = true;
  };
}
