import { Global, Module } from '@nestjs/common';
import { Log, Settings } from '../config/index.js';
import { Catalog, Declares } from '../kernel/index.js';
import { Database } from './database.js';
import { Upkeep } from './embedded/upkeep.js';
import { Installation } from './installation.js';
import { Jobs } from './jobs.js';
import { Installation1798000000000 } from './migrations/1798000000000-installation.js';

@Global()
@Declares({ migrations: [Installation1798000000000] })
@Module({
  providers: [
    {
      provide: Database,
      inject: [Settings, Catalog, Log],
      useFactory: (settings: Settings, catalog: Catalog, log: Log) => Database.open(settings, catalog, log),
    },
    {
      provide: Installation,
      inject: [Database],
      useFactory: (database: Database) => Installation.read(database.session()),
    },
    Jobs,
    Upkeep,
  ],
  exports: [Database, Installation, Jobs],
})
export class DatabaseModule {}
