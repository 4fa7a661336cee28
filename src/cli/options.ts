import { statSync } from 'node:fs';
import { Option, type Command } from 'commander';
import { SetupError } from '../core/kernel/standalone.js';

export interface FolderFlags {
  readonly conf?: string;
  readonly data?: string;
}

export function withFolders(command: Command): Command {
  return command
    .option('--conf <dir>', 'the folder with settings.yaml and the seed files (default: ./conf)')
    .option('--data <dir>', 'the folder for the embedded database, files and keys (default: ./data)');
}

export interface AdminFlags extends FolderFlags {
  readonly url?: string;
}

/** Adds the options of a command that works either through a running server or directly on the database. */
export function withAdminAccess(command: Command): Command {
  return withFolders(command)
    .addOption(
      new Option('--url <url>', 'go through this running server, with the admin key in PURSER_KEY').env('PURSER_URL'),
    )
    .hook('preAction', (_, action) => {
      // The URL may come from the environment, where it is easy to forget.
      const { url, data } = action.opts<AdminFlags>();
      if (url && data !== undefined) console.error('--data is ignored, because --url or PURSER_URL names a server.');
    });
}

/** The default conf folder may be missing, but a folder that the user specifies must exist. */
export function confDirOf({ conf }: FolderFlags): string {
  const named = conf ?? process.env.PURSER_CONF_DIR;
  if (!named) return './conf';
  if (statSync(named, { throwIfNoEntry: false })?.isDirectory()) return named;
  throw new SetupError(`The conf folder ${named} does not exist.`);
}
