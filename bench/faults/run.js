// Breaks Purser on purpose, and checks what must hold. See docs/project/reliability.md.
//
// A scenario is a file beside this one. Its default export throws if something does not hold, and otherwise gives its
// figures. It may export `databases`, if it does not apply to both.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { startPostgres } from '../support/postgres.js';

const DATABASES = ['embedded', 'postgres'];
const SCENARIOS = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.js') && file !== 'run.js')
  .map((file) => file.slice(0, -'.js'.length));

const command = new Command('npm run faults --')
  .addArgument(new Argument('[scenarios...]', 'all, if none is named').choices(SCENARIOS))
  .addOption(new Option('--database <name>', 'only this one').choices(DATABASES))
  .option('--scale <share>', 'how much of the full size', positive, 1)
  .option('--seed <number>', 'repeats the random choices of an earlier run', positive, 1 + (Date.now() % 1_000_000))
  .option('--jobs <number>', 'how many scenarios run at once', positive, 1)
  .addOption(new Option('--no-summary').hideHelp())
  .parse();
const { database: only, scale, seed, jobs, summary } = command.opts();

const cleanups = [];
const defer = (cleanup) => void cleanups.push(cleanup);
const interrupted = new Promise((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => reject(new Error(`Ended by ${signal}.`)));
});

const waiting = [];
for (const name of command.args.length > 0 ? command.args : SCENARIOS) {
  const { default: scenario, databases = DATABASES } = await import(`./${name}.js`);
  for (const database of databases.filter((each) => each === (only ?? each)))
    waiting.push({ name, scenario, database });
}
if (waiting.length === 0) command.error('No scenario applies.');

if (summary) console.log(`Scale ${scale}, seed ${seed}`);
const results = [];
await Promise.race([Promise.all(Array.from({ length: Math.ceil(jobs) }, work)), interrupted]).finally(cleanUp);
if (summary) console.table(results);
process.exit(results.every(({ held }) => held) ? 0 : 1);

async function work() {
  while (waiting.length > 0) {
    const next = waiting.shift();
    const began = performance.now();
    const held = await (jobs > 1 ? holdsInChild(next) : holds(next).finally(cleanUp));
    const seconds = Math.round((performance.now() - began) / 1000);
    results.push({ scenario: next.name, database: next.database, held, seconds });
  }
}

/** A scenario times its own calls, so it must not share a thread with another. */
async function holdsInChild({ name, database }) {
  const args = [name, '--database', database, '--scale', scale, '--seed', seed, '--no-summary'];
  const child = spawn(process.execPath, [process.argv[1], ...args.map(String)]);
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  defer(() => {
    waiting.length = 0;
    child.kill();
    return ended;
  });
  const [[code], output, errors] = await ended;
  process.stdout.write(output + errors);
  return code === 0;
}

async function holds({ name, scenario, database }) {
  console.log(`\n${name}, ${database}`);
  try {
    const dataDir = mkdtempSync(join(tmpdir(), 'purser-faults-'));
    defer(() => rmSync(dataDir, { recursive: true, force: true }));
    const postgres = database === 'postgres' ? await startPostgres() : undefined;
    defer(() => postgres?.remove());
    const storage = { dataDir, databaseUrl: await postgres?.createDatabase() };
    const figures = await scenario({ database, postgres, storage, scale, seed, defer });
    for (const [name, value] of Object.entries(figures)) console.log(`  ${name}:`, value);
    return true;
  } catch (error) {
    console.error(error);
    return false;
  }
}

/** The last made goes first, so that a server has ended before its folder is removed. */
async function cleanUp() {
  while (cleanups.length > 0) {
    try {
      await cleanups.pop()();
    } catch (error) {
      console.error('Could not clean up:', error);
    }
  }
}

function positive(value) {
  if (!(Number(value) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(value);
}
