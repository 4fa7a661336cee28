import type { OnApplicationShutdown } from '@nestjs/common';
import { MigrationExecutor } from 'typeorm';
import type { Log, Settings } from '../config/index.js';
import { messageOf, SetupError, type Catalog } from '../kernel/index.js';
import { PurserDataSource } from './data-source.js';
import type { EmbeddedDatabase } from './embedded/embedded-database.js';
import type { GuardedPool } from './pool.js';
import { Session } from './session.js';

const OLDEST_POSTGRES = 15;

/** The open, migrated database. Calls and jobs are each handed a session of it. */
export class Database implements OnApplicationShutdown {
  private readonly pool: GuardedPool;

  private constructor(readonly dataSource: PurserDataSource) {
    this.pool = (dataSource.driver as unknown as { master: GuardedPool }).master;
  }

  static async open(settings: Settings, catalog: Catalog, log: Log): Promise<Database> {
    const dataSource = new PurserDataSource(settings, catalog, log);
    await dataSource.initialize().catch((error: unknown) => {
      throw error instanceof SetupError ? error : new SetupError(`The database cannot be opened: ${messageOf(error)}`);
    });
    try {
      await checkServer(dataSource);
      for (const name of await migrate(dataSource)) log.debug('Ran a migration.', { migration: name });
    } catch (error) {
      await dataSource.destroy();
      throw error;
    }
    return new Database(dataSource);
  }

  get embedded(): EmbeddedDatabase | undefined {
    return this.dataSource.embedded;
  }

  session(): Session {
    return new Session(this.dataSource, this.pool);
  }

  async onApplicationShutdown(): Promise<void> {
    if (this.dataSource.isInitialized) await this.dataSource.destroy();
  }
}

async function checkServer(dataSource: PurserDataSource): Promise<void> {
  const [server] = await dataSource.query<{ major: number; encoding: string }[]>(
    "SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding",
  );
  if (server && server.major >= OLDEST_POSTGRES && server.encoding === 'UTF8') return;
  throw new SetupError(
    `Purser needs PostgreSQL ${OLDEST_POSTGRES} or later and a UTF8 database, ` +
      `and database.url names version ${server?.major} with ${server?.encoding}.`,
  );
}

/** One transaction under one lock, so that replicas can start at once and a failed upgrade changes nothing. */
function migrate(dataSource: PurserDataSource): Promise<string[]> {
  return dataSource.transaction(async (manager) => {
    await manager.query("SELECT pg_advisory_xact_lock(hashtext(current_schema()), hashtext('migrations'))");
    const migrations = await new MigrationExecutor(dataSource, manager.queryRunner).executePendingMigrations();
    return migrations.map(({ name }) => name);
  });
}
