import type { Command } from 'commander';
import type { ImportFlags } from './units-import.js';

export function addUnitsCommands(program: Command): void {
  program
    .command('units')
    .description('write unit files')
    .command('import')
    .description('turn an OpenAPI 3.0 or 3.1 document into a unit file')
    .argument('<file>', 'the document, as JSON or YAML')
    .option('--name <name>', "the unit's name (default: from --out, or the document's title)")
    .option('--connection <name>', "the connection that it uses (default: the unit's name in lower case)")
    .option('--out <file>', 'where to write it, or - to print it (default: conf/units/<name>.yaml)')
    .action(async (file: string, flags: ImportFlags) => {
      (await import('./units-import.js')).importUnit(file, flags);
    });
}
