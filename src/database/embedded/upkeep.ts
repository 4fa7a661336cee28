import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '../database.js';
import { Jobs } from '../jobs.js';
import type { Session } from '../session.js';

const CHECKPOINT_AFTER_BYTES = 64 * 1024 * 1024;

/** Does the work of PostgreSQL's checkpointer and autovacuum, which PGlite does not have. */
@Injectable()
export class Upkeep implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly jobs: Jobs,
  ) {}

  onModuleInit(): void {
    if (this.database.embedded) this.jobs.every('upkeep', 3000, (db) => this.run(db));
  }

  async run(db: Session): Promise<void> {
    await db.execute('SELECT pg_stat_force_next_flush()');
    // Autovacuum's own rules, with a higher floor.
    const tables = await db.query<{ name: string; bloated: boolean }>(`
      SELECT * FROM (
        SELECT s.relid::regclass::text AS name,
               s.n_dead_tup > 500 + 0.2 * c.reltuples OR s.n_ins_since_vacuum > 5000 + 0.2 * c.reltuples AS bloated,
               s.n_mod_since_analyze > 500 + 0.2 * c.reltuples AS changed
        FROM pg_stat_all_tables s JOIN pg_class c ON c.oid = s.relid WHERE c.relkind = 'r'
      ) t WHERE bloated OR changed`);
    for (const { name, bloated } of tables) await db.execute(`${bloated ? 'VACUUM ANALYZE' : 'ANALYZE'} ${name}`);

    const due = await db.first('SELECT FROM pg_control_checkpoint() WHERE pg_current_wal_lsn() - redo_lsn > $1', [
      CHECKPOINT_AFTER_BYTES,
    ]);
    if (due) await db.execute('CHECKPOINT');
  }
}
