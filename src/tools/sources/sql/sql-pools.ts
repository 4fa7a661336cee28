import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { Log, type Connection } from '../../../config/index.js';
import type { DeclaredUnit } from '../unit-driver.js';
import { SqlTransaction } from './sql-transaction.js';

/** A pool for each connection. None connects before a command needs it. */
@Injectable()
export class SqlPools implements OnApplicationShutdown {
  private readonly pools = new Map<string, pg.Pool>();
  private readonly open = new Set<SqlTransaction>();
  private closed = false;

  constructor(private readonly log: Log) {}

  /** The signal ends the transaction, whatever it is doing. */
  async begin({ connectionName, connection }: DeclaredUnit, mode: 'READ ONLY' | 'READ WRITE', signal: AbortSignal) {
    this.assertOpen();
    const client = await this.poolOf(connectionName, connection).connect();
    const transaction = new SqlTransaction(client, connection.timeout_seconds, signal, () => {
      this.open.delete(transaction);
    });
    this.open.add(transaction);
    try {
      this.assertOpen();
      await transaction.begin(mode);
      return transaction;
    } catch (error) {
      await transaction.end();
      throw error;
    }
  }

  async onApplicationShutdown(): Promise<void> {
    this.closed = true;
    for (const transaction of this.open) transaction.breakOff(new Error('The server is stopping.'));
    await Promise.all([...this.pools.values()].map((pool) => pool.end()));
    this.pools.clear();
  }

  private assertOpen(): void {
    if (this.closed) throw new Error('The server is stopping.');
  }

  private poolOf(name: string, { url, pool_size, timeout_seconds }: Connection): pg.Pool {
    const known = this.pools.get(name);
    if (known) return known;
    const pool = new pg.Pool({
      connectionString: url,
      max: pool_size,
      connectionTimeoutMillis: Math.ceil(timeout_seconds * 1000),
      fallback_application_name: 'purser units',
      keepAlive: true,
    });
    pool.on('error', (err) => {
      this.log.warn('An idle connection was lost.', { connection: name, err });
    });
    // Unheard, the event would end the process. A client in use also fails its query, which is enough.
    pool.on('connect', (client) => client.on('error', () => undefined));
    this.pools.set(name, pool);
    return pool;
  }
}
