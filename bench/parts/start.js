// The time from a new process to a server that takes calls, and its memory at rest.
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inTurns, medians } from '../support/measure.js';
import { startEcho, startServerMemory } from '../support/peers.js';
import { residentMb } from '../support/process-use.js';
import { startPurser } from '../support/purser.js';
import { figure, note, table } from '../support/report.js';

const REST_MS = 15_000;

export async function start({ rounds = 3, folder, postgres, keep }) {
  const databaseUrl = await (await postgres()).createDatabase();
  const subjects = Object.entries({
    'Purser, PostgreSQL': () => startPurser({ dataDir: join(folder, 'postgres'), databaseUrl }),
    'Purser, embedded': () => startPurser({ dataDir: join(folder, 'embedded') }),
    'MCP-Nest': startEcho,
    'server-memory': () => startServerMemory(join(folder, 'memory.jsonl')),
  });
  async function startAndStop([name, launch]) {
    const { startMs, stop } = keep(await launch());
    await stop();
    note(`${name}: ${figure(startMs)} ms`);
    return { startMs };
  }
  const firsts = (await inTurns(subjects, 1, startAndStop)).map(medians);
  const laters = (await inTurns(subjects, rounds, startAndStop)).map(medians);

  const resting = [];
  for (const [, launch] of subjects) resting.push(keep(await launch()));
  await setTimeout(REST_MS);
  const rows = subjects.map(([name], at) => ({
    Server: name,
    'First start s': firsts[at].startMs / 1000,
    'Later starts s': laters[at].startMs / 1000,
    'Idle MB': residentMb(resting[at].pid),
  }));
  return { targets: [], tables: [table(rows)] };
}
