import { statSync } from 'node:fs';
import { loadSettings, type Settings } from '../config/index.js';
import { SetupError } from '../kernel/index.js';
import type { FolderFlags } from './options.js';

/** The default conf folder may be missing, but one that was named must be there. */
export function settingsOf({ conf, data }: FolderFlags, more: object = {}): Settings {
  const named = conf ?? process.env.PURSER_CONF_DIR;
  if (named && !statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SetupError(`The conf folder ${named} does not exist.`);
  }
  return loadSettings(named || './conf', { data_dir: data, ...more });
}
