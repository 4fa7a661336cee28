import type pg from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import { messageOf } from '../kernel/index.js';
import { classify, DatabaseUnavailable } from './failures.js';
import { transactionScope, type GuardedPool } from './pool.js';
import { Transaction } from './transaction.js';

const MOST_PREPARED_STATEMENTS = 500;
const statementNames = new Map<string, string>();

/** The name under which each connection prepares this SQL. */
function statementName(sql: string): string | undefined {
  if (!statementNames.has(sql) && statementNames.size < MOST_PREPARED_STATEMENTS) {
    statementNames.set(sql, `purser_${statementNames.size}`);
  }
  return statementNames.get(sql);
}

/** One call's way to the database. While `transaction` runs, every query made through it is part of that. */
export class Session {
  /** The number of queries so far, and their time. */
  readonly meter = { queries: 0, milliseconds: 0 };
  private entityManager?: EntityManager;

  constructor(
    private readonly dataSource: DataSource,
    private readonly pool: GuardedPool,
    private readonly shared: { current?: Transaction } = {},
    private readonly revoked?: AbortSignal,
  ) {}

  private get current(): Transaction | undefined {
    return this.shared.current;
  }

  /** A session for a plugin's code. It shares this one's transaction, has its own meter, and ends with the signal. */
  lend(until: AbortSignal): Session {
    return new Session(this.dataSource, this.pool, this.shared, until);
  }

  get inTransaction(): boolean {
    return this.current !== undefined;
  }

  /** TypeORM, on this session. */
  get manager(): EntityManager {
    return (this.entityManager ??= this.createManager());
  }

  /** Runs SQL with bound values, as a prepared statement, and returns its rows. */
  async query<Row extends object>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.send({ text: sql, values, name: statementName(sql) })).rows as Row[];
  }

  async first<Row extends object>(sql: string, values: unknown[] = []): Promise<Row | undefined> {
    return (await this.query<Row>(sql, values))[0];
  }

  /** Runs SQL and returns the number of rows that it changed. Without values, the SQL may hold several statements. */
  async execute(sql: string, values?: unknown[]): Promise<number> {
    return (await this.send({ text: sql, values, name: values && statementName(sql) })).rowCount ?? 0;
  }

  /** Commits if the work resolves, and rolls back if it throws. Inside another transaction, it joins that one. */
  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.current) return work();
    this.assertNotOutlived();

    const transaction = (this.shared.current = new Transaction(this.shared, this.pool, await this.connect()));
    let result: Result;
    try {
      await transaction.begin();
      result = await transactionScope.run(transaction, async () => {
        const value = await work();
        for (const step of transaction.beforeCommit) await step();
        return value;
      });
      await transaction.commit();
    } catch (error) {
      await transaction.rollback();
      throw error;
    } finally {
      this.shared.current = undefined;
      transaction.release();
    }
    for (const listener of transaction.afterCommit) listener();
    return result;
  }

  /** Gathers items during the transaction, and hands them all to `flush` as its last step. */
  collect<Item>(item: Item, flush: (db: Session, items: Item[]) => Promise<void>): void {
    const { collected, beforeCommit } = this.required();
    const items = (collected.get(flush) ?? []) as Item[];
    if (items.push(item) > 1) return;
    collected.set(flush, items);
    beforeCommit.push(() => {
      collected.delete(flush);
      return flush(this, items);
    });
  }

  /** The listener must not throw. It never runs if the transaction rolls back. */
  afterCommit(listener: () => void): void {
    this.required().afterCommit.push(listener);
  }

  /** Holds a named lock, across all replicas, until the transaction ends. */
  async lock(name: string): Promise<void> {
    this.required();
    await this.query('SELECT pg_advisory_xact_lock(hashtext(current_schema()), hashtext($1))', [name]);
  }

  /** Like `lock`, but answers false at once if another transaction has it. */
  async tryLock(name: string): Promise<boolean> {
    this.required();
    const sql = 'SELECT WHERE pg_try_advisory_xact_lock(hashtext(current_schema()), hashtext($1))';
    return (await this.first(sql, [name])) !== undefined;
  }

  private required(): Transaction {
    this.assertNotOutlived();
    if (!this.current) throw new Error('This needs a transaction.');
    return this.current;
  }

  /** Work that outlives its transaction, such as a command past its time limit, must not go on without it. */
  private assertNotOutlived(): void {
    this.revoked?.throwIfAborted();
    const scope = transactionScope.getStore();
    if (this.current?.open === false || (scope?.owner === this.shared && !scope.open)) {
      throw new Error('The transaction that this query belongs to has ended.');
    }
  }

  private async send(query: pg.QueryConfig): Promise<pg.QueryResult> {
    this.assertNotOutlived();
    const borrowed = !this.current;
    const client = this.current?.client ?? (await this.connect());
    const started = performance.now();
    let lost = false;
    if (borrowed) client.on('error', ignore);
    try {
      return await client.query(query);
    } catch (error) {
      const failure = classify(error);
      lost = failure instanceof DatabaseUnavailable;
      throw failure;
    } finally {
      this.meter.queries++;
      this.meter.milliseconds += performance.now() - started;
      if (borrowed) client.off('error', ignore).release(lost);
    }
  }

  private async connect(): Promise<pg.PoolClient> {
    this.pool.assertOutsideTransaction();
    try {
      return await this.pool.connect();
    } catch (error) {
      throw new DatabaseUnavailable(messageOf(error), { cause: error });
    }
  }

  private createManager(): EntityManager {
    const connection = { query: (text: string, values?: unknown[]) => this.send({ text, values }) };
    // TypeORM is told that a transaction is under way, so that it never starts or commits one of its own.
    const state = { connect: () => Promise.resolve(connection), isTransactionActive: true, transactionDepth: 1 };
    return Object.assign(this.dataSource.createQueryRunner(), state).manager;
  }
}

function ignore(): void {
  // A lost connection also fails the query that is waiting on it.
}
