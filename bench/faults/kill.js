// Kills the server again and again, under load and while it starts.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { chanceOf } from './support/chance.js';
import { reckon } from './support/reckoning.js';
import { serve, startLoad } from './support/serve.js';

const KILLS = 100;
/** Kills that come on top of those: of the very first start, and of every fifth start after a kill. */
const [FIRST_START_KILLS, START_KILL_EVERY] = [3, 5];
/** About as long as it takes to create and migrate each database. */
const FIRST_START_MS = { embedded: 10_000, postgres: 2500 };

export default async function kill(context) {
  const chance = chanceOf(context.seed);
  const kills = Math.ceil(KILLS * context.scale);
  let startsKilled = 0;
  // The first half of a start only loads code.
  const killStart = async (startMs) => (startsKilled += await killAfter(context, chance.between(startMs / 2, startMs)));

  for (let round = 0; round < FIRST_START_KILLS; round++) await killStart(FIRST_START_MS[context.database]);
  let server = await serve(context);
  const load = await startLoad(context, server, { tolerated: ['no_reply'] });

  const startsMs = [];
  for (let round = 0; round < kills; round++) {
    const before = load.acknowledged.length;
    await load.until('writes to be acknowledged', () => load.acknowledged.length > before + 10);
    await sleep(chance.between(0, 1500));
    load.sendTo(undefined);
    await server.stop('SIGKILL');
    assert.deepEqual(await server.exited, [null, 'SIGKILL'], `The server had ended by itself:\n${server.log()}`);
    if (round % START_KILL_EVERY === 1) await killStart(startsMs.at(-1));
    server = await serve(context);
    startsMs.push(Math.round(server.startMs));
    load.sendTo(server);
    if (round % 10 === 9) console.log(`  ${round + 1} of ${kills} kills`);
  }

  startsMs.sort((a, b) => a - b);
  return {
    'kills under load': kills,
    'kills during a start': startsKilled,
    'calls cut off': load.failures.no_reply,
    ...(await reckon(server, load)),
    'start after a kill, median ms': startsMs[kills >> 1],
    'start after a kill, slowest ms': startsMs.at(-1),
  };
}

/** Gives 1 if the kill came before the server was ready, and 0 if the server was quicker. */
async function killAfter(context, ms) {
  let child, timer;
  const onSpawn = (spawned) => (timer = setTimeout(() => spawned.kill('SIGKILL'), ms)) && (child = spawned);
  try {
    await (await serve(context, { onSpawn })).stop('SIGKILL');
    return 0;
  } catch (error) {
    if (child.signalCode !== 'SIGKILL') throw error;
    return 1;
  } finally {
    clearTimeout(timer);
  }
}
