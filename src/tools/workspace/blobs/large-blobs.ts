import { resolve } from 'node:path';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Settings } from '../../../config/index.js';
import { Installation } from '../../../database/index.js';
import { Providers, SetupError } from '../../../kernel/index.js';
import type { Part } from '../content.js';
import { BlobStore } from './blob-store.js';
import { FolderBlobStore } from './folder-blob-store.js';

/**
 * This installation's share of the blob store. Each has a folder of its own, or a server that was pointed at
 * another database would sweep away all that the first one refers to.
 */
@Injectable()
export class LargeBlobs implements OnModuleInit {
  private store: BlobStore;

  constructor(
    private readonly providers: Providers,
    private readonly installation: Installation,
    settings: Settings,
  ) {
    this.store = new FolderBlobStore(resolve(settings.data_dir, 'blobs'));
  }

  onModuleInit(): void {
    const stores = this.providers.extending(BlobStore);
    const names = stores.map((store) => store.constructor.name).join(', ');
    if (stores.length > 1) throw new SetupError(`There can be only one blob store, but these are provided: ${names}.`);
    this.store = stores[0] ?? this.store;
  }

  write(id: string, source: AsyncIterable<Buffer>): Promise<void> {
    return this.store.write(this.keyOf(id), source);
  }

  async *read({ id, size }: Part, start = 0): AsyncIterable<Buffer> {
    let position = start;
    for await (const chunk of this.store.read(this.keyOf(id), start)) {
      if ((position += chunk.length) > size) break;
      yield chunk;
    }
    if (position !== size) throw new Error(`The blob ${this.keyOf(id)} is damaged: it should have ${size} bytes.`);
  }

  remove(id: string): Promise<void> {
    return this.store.remove(this.keyOf(id));
  }

  async *idsWrittenBefore(time: number): AsyncIterable<string> {
    for await (const { key, writtenAt } of this.store.list(this.installation.id)) {
      if (writtenAt.getTime() < time) yield key.slice(this.keyOf('').length);
    }
  }

  private keyOf(id: string): string {
    return `${this.installation.id}/${id}`;
  }
}
