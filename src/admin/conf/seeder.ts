import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Dispatcher } from '../../actions/index.js';
import { explainRefusal, Settings } from '../../config/index.js';
import { readEntries } from './conf-folder.js';
import { ConfService } from './conf.service.js';

/** Seeds the database from the conf folder at the start. A faulty entry stops it, named by file, line and key. */
@Injectable()
export class Seeder implements OnApplicationBootstrap {
  constructor(
    private readonly conf: ConfService,
    private readonly dispatcher: Dispatcher,
    private readonly settings: Settings,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { conf_dir } = this.settings;
    if (conf_dir === undefined) return;
    const call = await this.dispatcher.internalCall('conf');
    for (const store of this.conf.stores()) {
      for (const entry of readEntries(conf_dir, this.conf.schemaOf(store))) {
        await this.conf.seed(call, store, entry).catch((error: unknown) => {
          throw explainRefusal(error, entry.locate);
        });
      }
    }
  }
}
