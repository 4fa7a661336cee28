import { createHash } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Log } from '../../core/config/index.js';
import { Installation, type Session } from '../../core/database/index.js';
import { BlobStore, LargeBlobService } from '../../core/files/index.js';
import { messageOf, ProviderScanner, SetupError, sha256OfStream } from '../../core/kernel/index.js';
import { damaged, frame, Kind, type BlobHead } from './archive.js';
import { IS_USED, WRONG_HASH, type BlobDamage } from './damaged-blobs.js';
import { inBatches } from './rows.js';

export type ListedBlob = BlobHead & { readonly used: boolean };

/** Copies large blobs, which are stored outside the database, between the blob store and an archive. */
@Injectable()
export class ArchivedBlobs {
  constructor(
    private readonly providers: ProviderScanner,
    private readonly installation: Installation,
    private readonly log: Log,
  ) {}

  /** For an application that is not initialised: starts the blob store, and nothing else. */
  async openStore(db: Session): Promise<void> {
    await this.installation.load(db);
    assertSafeId(this.installation.id);
    for (const provider of [...this.providers.extending(BlobStore), ...this.providers.extending(LargeBlobService)]) {
      await (provider as Partial<OnModuleInit>).onModuleInit?.();
    }
  }

  /** Lists the large blobs in the snapshot. Blobs are immutable, so their bytes can be read after the snapshot ends. */
  list(db: Session): AsyncIterable<ListedBlob[]> {
    return inBatches<ListedBlob>(db, `SELECT id, size, sha256, ${IS_USED} AS used FROM blobs WHERE bytes IS NULL`);
  }

  /** Yields the frames of a blob. The return value describes the damage, if there is any. */
  async *frames(db: Session, { used, ...blob }: ListedBlob): AsyncGenerator<Buffer, BlobDamage | undefined> {
    const { large } = this;
    const { id } = blob;
    // Check an unused blob first and skip it if it is damaged. Deleting a damaged file then fixes the next backup.
    if (!used && !(await this.isStored(blob))) {
      this.log.warn('A blob that no file uses is damaged or gone, and is left out of the backup.', { blob: id });
      return undefined;
    }
    const hash = createHash('sha256');
    let started = false;
    try {
      for await (const chunk of large.read(blob)) {
        if (!started) yield frame(Kind.blob, blob);
        started = true;
        hash.update(chunk);
        yield frame(Kind.bytes, chunk);
      }
    } catch (error) {
      // The cleanup job deleted the blob after the check above. A restore drops its row.
      if (!used && !started && !(await db.first('SELECT FROM blobs WHERE id = $1', [id]))) return undefined;
      return { id, fault: `cannot be read from the blob store (${messageOf(error)})` };
    }
    return hash.digest('hex') === blob.sha256 ? undefined : { id, fault: WRONG_HASH };
  }

  /**
   * Stores a blob, and returns whether its bytes match the hash. The store may already have the blob, after a failed
   * restore or when only the database is replaced.
   */
  async put(blob: BlobHead, source: AsyncIterable<Buffer>): Promise<boolean> {
    assertSafeId(blob.id);
    if (await this.isStored(blob)) return true;
    const hash = createHash('sha256');
    async function* hashed() {
      for await (const chunk of source) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await this.large.remove(blob.id);
    await this.large.write(blob.id, hashed());
    return hash.digest('hex') === blob.sha256;
  }

  private async isStored(blob: BlobHead): Promise<boolean> {
    return (await sha256OfStream(this.large.read(blob)).catch(() => undefined)) === blob.sha256;
  }

  /** This is looked up and not injected, because an application may omit every module that stores files. */
  private get large(): LargeBlobService {
    const [large] = this.providers.extending(LargeBlobService);
    if (!large)
      throw new SetupError('The database has files, which cannot be reached without a module that stores files.');
    return large;
  }
}

/** Prevents path traversal, because an id becomes part of a path in the blob store. */
function assertSafeId(id: string): void {
  if (!/^[\w-]+$/.test(id)) throw damaged();
}
