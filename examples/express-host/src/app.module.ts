import { fileURLToPath } from 'node:url';
import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PurserModule } from 'purser';
import { StaffGuard } from './staff.guard.js';
import { Ticket } from './ticket.entity.js';
import { TicketsController } from './tickets.controller.js';

const { DATABASE_URL: url, DATA_DIR } = process.env;

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

/** A help desk with Purser inside. With DATABASE_URL both share one PostgreSQL. Without, tickets stay in memory. */
@Module({
  imports: [
    TypeOrmModule.forRoot({
      ...(url ? { type: 'postgres', url } : { type: 'sqljs' }),
      entities: [Ticket],
      synchronize: true,
    }),
    PurserModule.forRootAsync({
      without: ['tools'],
      useFactory: () => ({
        prefix: '/purser',
        conf_dir: fileURLToPath(new URL('../conf', import.meta.url)),
        data_dir: DATA_DIR,
        database: url ? { url } : {},
        admin_key: required('ADMIN_KEY'),
      }),
    }),
  ],
  controllers: [TicketsController],
  providers: [{ provide: APP_GUARD, useFactory: () => new StaffGuard(required('STAFF_TOKEN')) }],
})
export class AppModule {}
