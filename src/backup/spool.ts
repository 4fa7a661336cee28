import { mkdir, open, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { randomHex } from '../kernel/index.js';
import { readRange } from './archive-file.js';

/** A pipe through the disk: its writer never waits for its reader. */
export class Spool {
  private size = 0;
  private ended = false;
  private wake?: () => void;

  private constructor(private readonly file: FileHandle) {}

  /** The file loses its name at once, so that not even a crash leaves a copy of the database behind. */
  static async open(folder: string): Promise<Spool> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `.spool-${randomHex(8)}`);
    const file = await open(path, 'ax+', 0o600);
    await rm(path);
    return new Spool(file);
  }

  async write(bytes: Buffer): Promise<void> {
    await this.file.appendFile(bytes);
    this.size += bytes.length;
    this.wake?.();
  }

  end(): void {
    this.ended = true;
    this.wake?.();
  }

  async *read(): AsyncGenerator<Buffer> {
    for (let position = 0; position < this.size || !this.ended;) {
      if (position === this.size) await new Promise<void>((resolve) => (this.wake = resolve));
      else yield* readRange(this.file, position, (position = this.size));
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
