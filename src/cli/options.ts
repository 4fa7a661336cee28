import type { Command } from 'commander';

export interface FolderFlags {
  readonly conf?: string;
  readonly data?: string;
}

export function withFolders(command: Command): Command {
  return command
    .option('--conf <dir>', 'the folder with settings.yaml and the seed files (default: ./conf)')
    .option('--data <dir>', 'the folder for the embedded database, files and keys (default: ./data)');
}
