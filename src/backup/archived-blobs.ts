import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Installation, type Session } from '../database/index.js';
import { messageOf, Providers, SetupError, sha256OfStream } from '../kernel/index.js';
import { BlobStore, LargeBlobs } from '../tools/index.js';
import { damaged, frame, Kind, type BlobHead } from './archive.js';
import { inBatches } from './rows.js';

/** Carries the blobs that are not in the database between the blob store and an archive. */
@Injectable()
export class ArchivedBlobs {
  constructor(
    private readonly providers: Providers,
    private readonly installation: Installation,
  ) {}

  /** For an application that is not initialised: starts the blob store, and nothing else. */
  async openStore(db: Session): Promise<void> {
    await this.installation.load(db);
    assertPlain(this.installation.id);
    for (const provider of [...this.providers.extending(BlobStore), ...this.providers.extending(LargeBlobs)]) {
      await (provider as Partial<OnModuleInit>).onModuleInit?.();
    }
  }

  /** Those that the snapshot refers to. Blobs never change, so their bytes can be read after it has ended. */
  list(db: Session): AsyncIterable<BlobHead[]> {
    return inBatches<BlobHead>(db, 'SELECT id, size, sha256 FROM blobs WHERE bytes IS NULL');
  }

  async *frames(db: Session, blob: BlobHead): AsyncGenerator<Buffer> {
    const { large } = this;
    let started = false;
    try {
      for await (const chunk of large.read(blob)) {
        if (!started) yield frame(Kind.blob, blob);
        started = true;
        yield frame(Kind.bytes, chunk);
      }
    } catch (error) {
      // Swept since the snapshot. It had then been unused for a day, so the restored server sweeps its row too.
      if (!started && !(await db.first('SELECT FROM blobs WHERE id = $1', [blob.id]))) return;
      throw new SetupError(`The blob ${blob.id} cannot be read from the blob store: ${messageOf(error)}`);
    }
  }

  /** The store may have it already: after a restore that failed, or when only the database is replaced. */
  async put(blob: BlobHead, source: AsyncIterable<Buffer>): Promise<void> {
    assertPlain(blob.id);
    if (await this.isStored(blob)) return;
    await this.large.remove(blob.id);
    await this.large.write(blob.id, source);
  }

  private async isStored(blob: BlobHead): Promise<boolean> {
    return (await sha256OfStream(this.large.read(blob)).catch(() => undefined)) === blob.sha256;
  }

  /** Looked up, because an application may leave the tools module out. */
  private get large(): LargeBlobs {
    const [large] = this.providers.extending(LargeBlobs);
    if (!large) throw new SetupError('The database has files, which cannot be reached without the tools module.');
    return large;
  }
}

/** An id becomes part of a path in the blob store. */
function assertPlain(id: string): void {
  if (!/^[\w-]+$/.test(id)) throw damaged();
}
