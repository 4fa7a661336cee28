import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { Inject, Injectable, type Type } from '@nestjs/common';
import { PLUGIN_MODULES } from '../actions/index.js';
import { Settings } from '../config/index.js';
import { Database, Installation, type Session } from '../database/index.js';
import { Catalog, VERSION } from '../kernel/index.js';
import { Trail, type Author } from '../trail/index.js';
import { frame, Kind, writeArchive, type BlobHead, type Manifest } from './archive.js';
import { ArchivedBlobs } from './archived-blobs.js';
import { BackupEvents } from './backup.events.js';
import { tableFrames } from './rows.js';
import { listMigrations, listTables, MIGRATIONS, prepareTransaction, quote, readSequences } from './schema.js';
import { Spool } from './spool.js';

@Injectable()
export class Backups {
  constructor(
    private readonly database: Database,
    private readonly installation: Installation,
    private readonly catalog: Catalog,
    private readonly blobs: ArchivedBlobs,
    private readonly trail: Trail,
    private readonly settings: Settings,
    @Inject(PLUGIN_MODULES) private readonly plugins: Type[],
  ) {}

  /** Records the backup, and gives the archive's bytes. The snapshot is taken when they are first asked for. */
  async start(author: Author, spoolFolder = this.settings.data_dir): Promise<AsyncIterable<Buffer>> {
    await this.trail.record(author, BackupEvents.backup_started);
    return writeArchive(this.frames(spoolFolder));
  }

  /** The snapshot goes to the disk at the database's pace, so a slow reader holds no connection. */
  private async *frames(spoolFolder: string): AsyncGenerator<Buffer> {
    const db = this.database.session();
    const abandoned = new AbortController();
    const spools: Spool[] = [];
    let snapshot: Promise<void> | undefined;
    try {
      const tables = (spools[0] = await Spool.open(spoolFolder));
      const blobList = (spools[1] = await Spool.open(spoolFolder));
      snapshot = db.transaction(() => this.snapshot(db.lend(abandoned.signal), tables, blobList));
      const end = () => {
        for (const spool of spools) spool.end();
      };
      snapshot.then(end, end);
      yield* tables.read();
      await snapshot;
      for await (const line of createInterface(Readable.from(blobList.read()))) {
        yield* this.blobs.frames(db, JSON.parse(line) as BlobHead);
      }
    } finally {
      abandoned.abort();
      await snapshot?.catch(() => undefined);
      for (const spool of spools) await spool.close();
    }
  }

  private async snapshot(db: Session, spool: Spool, blobList: Spool): Promise<void> {
    await db.execute('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
    await prepareTransaction(db);
    const leftOut = [MIGRATIONS, ...this.catalog.derivedTables];
    const tables = await listTables(db, leftOut);
    // TRUNCATE and ALTER TABLE show through a snapshot. This makes them wait, and holds up no other write.
    await db.execute(`LOCK ${tables.map(({ name }) => quote(name)).join(', ')} IN ACCESS SHARE MODE`);

    const manifest: Manifest = {
      purser: VERSION,
      taken_at: new Date().toISOString(),
      installation: this.installation.id,
      plugins: this.plugins.map(({ name }) => name),
      migrations: await listMigrations(db),
      sequences: await readSequences(db, leftOut),
      tables: tables.length,
    };
    await spool.write(frame(Kind.manifest, manifest));
    for (const table of tables) for await (const bytes of tableFrames(db, table)) await spool.write(bytes);

    if (!tables.some(({ name }) => name === 'blobs')) return;
    for await (const batch of this.blobs.list(db)) {
      await blobList.write(Buffer.from(batch.map((blob) => `${JSON.stringify(blob)}\n`).join('')));
    }
  }
}
