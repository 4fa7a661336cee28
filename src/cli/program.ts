import { Command, InvalidArgumentError, Option } from 'commander';
import type { BridgeFlags } from '../bridge/index.js';
import { VERSION } from '../core/kernel/standalone.js';
import { addAdminCommands } from './admin/admin.commands.js';
import type { TrustFlags } from './audit/trust.js';
import type { ReceiptFlags } from './audit/verify-receipt.js';
import { withAdminAccess, withFolders, type AdminFlags, type FolderFlags } from './options.js';
import type { RecipesImportFlags } from './recipes-import.js';
import type { RecordsImportFlags } from './records-import.js';
import type { ImportFlags } from './units-import.js';

const EXAMPLES = `
Examples:
  purser init && purser serve
  purser keys create --url http://127.0.0.1:7420 --principal my-agent --profile agent
  purser conf diff --url http://127.0.0.1:7420

It exits with 0 on success, 1 on a failure, and 2 on a mistake in the command line.`;

const EXIT_CODES = '\nExits with 0 if valid, 1 if invalid, and 2 if it could not check.';

/** Each command imports its code when it runs, so that `--help` and the small commands start quickly. */
export function createProgram(): Command {
  const program = new Command('purser')
    .description('Tools, runbooks and shared records for AI agents, under one audit trail.')
    .version(VERSION)
    .showHelpAfterError('Run it with --help to see what it takes.')
    .addHelpText('after', EXAMPLES)
    .exitOverride();

  program
    .command('init')
    .description('write a starter conf folder')
    .argument('[dir]', 'where to write it', '.')
    .option('--plugin', 'also write a TypeScript plugin, with one command and its test')
    .action(async (dir: string, flags: object) => (await import('./init/init.js')).init(dir, flags));

  withFolders(program.command('serve'))
    .description('serve MCP and REST')
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <port>', 'the port to listen on (default: 7420)', parsePort)
    .action(async (flags: object) => (await import('./serve.js')).serve(flags));

  program
    .command('bridge')
    .description('serve MCP on stdio with local files, relaying to a server with the key in PURSER_KEY')
    .addOption(new Option('--url <url>', 'the server').env('PURSER_URL').default('http://127.0.0.1:7420'))
    .option('--dir <dir>', 'the folder for tables and jobs, and the only one written to', '.purser')
    .option('--allow <dir...>', 'another folder that calls may read from')
    .action(async (flags: BridgeFlags) => (await import('../bridge/index.js')).bridge(flags));

  withAdminAccess(program.command('doctor'))
    .description('check the settings, the conf folder and all that they name, and change nothing')
    .option('--json', 'print the report as one JSON object')
    .action(async (flags: AdminFlags) => (await import('./doctor/doctor.js')).doctor(flags));

  program
    .command('demo')
    .description("play a day's work on an example shop, and serve it from a temporary folder")
    .option('--port <port>', 'the port to listen on (default: 7420)', parsePort)
    .action(async (flags: { port?: string }) => (await import('./demo/demo.js')).demo(flags));

  addAdminCommands(program);
  addMigrationsCommands(program);
  addUnitsCommands(program);
  addRecipesCommands(program);
  addRecordsCommands(program);
  addAuditCommands(program);
  addBackupCommands(program);
  return program;
}

function parsePort(text: string): string {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return text;
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

function addUnitsCommands(program: Command): void {
  const collect = (patterns: string, earlier: string[] = []) => [...earlier, ...patterns.split(',')];
  program
    .command('units')
    .description('write unit files')
    .command('import')
    .description('turn an OpenAPI 3 or Swagger 2.0 document into a unit file')
    .argument('<file>', 'the document, as JSON or YAML')
    .option('--name <name>', "the unit's name (default: from --out, or the document's title)")
    .option('--connection <name>', "the connection that it uses (default: the unit's name in lower case)")
    .option('--out <file>', 'where to write it, or - to print it (default: conf/units/<name>.yaml)')
    .option(
      '--include <pattern>',
      'keep only operations with this tag, path or id (repeatable, * is a wildcard)',
      collect,
    )
    .option('--exclude <pattern>', 'leave out operations with this tag, path or id (repeatable)', collect)
    .option('--read-only', 'keep only operations whose method reads')
    .action(async (file: string, flags: ImportFlags) => {
      await (await import('./units-import.js')).importUnit(file, flags);
    });
}

function addRecipesCommands(program: Command): void {
  program
    .command('recipes')
    .description('write recipe files')
    .command('import')
    .description('turn Markdown files and SKILL.md folders into recipe files')
    .argument('<path...>', 'files and folders')
    .addOption(new Option('--conf <dir>', 'the conf folder to write to').env('PURSER_CONF_DIR').default('conf'))
    .option('--targets', 'also write a target queue:<name> for each recipe')
    .action(async (paths: string[], flags: RecipesImportFlags) =>
      (await import('./recipes-import.js')).importRecipes(paths, flags),
    );
}

function addRecordsCommands(program: Command): void {
  program
    .command('records')
    .description('fill a lane from files')
    .command('import')
    .description('import Markdown and text as sections, and files of rows as records. Again, it writes only changes.')
    .argument('<path...>', 'files and folders')
    .requiredOption('--lane <name>', 'where the records go')
    .addOption(
      new Option('--url <url>', 'the server. The key comes from PURSER_KEY.').env('PURSER_URL').makeOptionMandatory(),
    )
    .option('--property <label:value...>', 'properties for every record')
    .action(async (paths: string[], flags: RecordsImportFlags) =>
      (await import('./records-import.js')).importRecords(paths, flags),
    );
}

function addAuditCommands(program: Command): void {
  const group = program.command('audit').description('check the audit trail');
  group
    .command('verify')
    .description('check an export of the trail, with no server')
    .argument('<file>', 'what GET /api/v1/audit/export gave, or - for standard input')
    .option('--checkpoint <file>', 'a reply of GET /api/v1/audit/checkpoint that the export must agree with')
    .option('--public-key <file>', 'the PEM key that must have signed it (default: the one in the checkpoint file)')
    .addHelpText('after', EXIT_CODES)
    .action(async (file: string, flags: TrustFlags) => {
      process.exitCode = await (await import('./audit/verify.js')).verify(file, flags);
    });
  group
    .command('verify-receipt')
    .description("check a run's receipt with no server, and print it")
    .argument('<file>', 'what GET /api/v1/runs/<run_id>/receipt gave')
    .requiredOption('--public-key <file>', 'the PEM key that must have signed it, or a saved checkpoint that holds it')
    .option('--export <file>', 'an export of the trail that must hold its events')
    .addHelpText('after', EXIT_CODES)
    .action(async (file: string, flags: ReceiptFlags) => {
      process.exitCode = await (await import('./audit/verify-receipt.js')).verifyReceipt(file, flags);
    });
}

function addBackupCommands(program: Command): void {
  withAdminAccess(program.command('backup'))
    .description('write one consistent archive of the database and the files')
    .argument('<file>', 'the archive to write')
    .option('--force', 'replace the file if it exists')
    .option('--allow-damaged-blobs', 'back up even if some files do not match their hashes, and name those')
    .action(async (file: string, flags: AdminFlags) => (await import('./backup/backup.js')).backup(file, flags));
  withFolders(program.command('restore'))
    .description('read an archive into an empty database of either kind')
    .argument('<file>', 'what `purser backup` wrote')
    .option('--allow-damaged-blobs', 'restore even if some files do not match their hashes, and name those')
    .action(async (file: string, flags: FolderFlags) => (await import('./backup/restore.js')).restore(file, flags));
}

function addMigrationsCommands(program: Command): void {
  const migrations = () => import('./migrations/migrations.js');
  const group = program.command('migrations').description("generate, list and run migrations, the plugins' included");
  withFolders(group.command('generate'))
    .description("write a migration for what has changed in the plugins' entities")
    .argument('<name>', 'such as add-loans')
    .option('--dir <dir>', 'where to write it', 'src/migrations')
    .action(async (name: string, flags: FolderFlags & { dir: string }) => (await migrations()).generate(name, flags));
  withFolders(group.command('show'))
    .description('list the migrations, with an X for each that has run')
    .action(async (flags: FolderFlags) => (await migrations()).show(flags));
  withFolders(group.command('run'))
    .description('run the pending migrations, as a start would')
    .action(async (flags: FolderFlags) => (await migrations()).run(flags));
}
