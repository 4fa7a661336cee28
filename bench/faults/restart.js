// Stops PostgreSQL under load, in order and by a crash, and starts it again. Purser runs on.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { chanceOf } from './support/chance.js';
import { reckon } from './support/reckoning.js';
import { serve, startLoad } from './support/serve.js';

export const databases = ['postgres'];
const RESTARTS_OF_EACH_MODE = 10;

export default async function restart(context) {
  const { postgres, scale, seed } = context;
  const chance = chanceOf(seed);
  const server = await serve(context);
  const load = await startLoad(context, server, { tolerated: ['unavailable'] });
  const modes = Array.from({ length: Math.ceil(RESTARTS_OF_EACH_MODE * scale) }, () => ['fast', 'immediate']).flat();

  let slowestRecoveryMs = 0;
  for (const mode of modes) {
    await sleep(chance.between(0, 1000));
    await postgres.stop(mode);
    const refused = load.failures.unavailable ?? 0;
    await load.until('calls to be refused', () => load.failures.unavailable > refused);
    assert.equal((await fetch(`${server.url}/readyz`)).status, 503);
    await sleep(chance.between(0, 1000));

    await postgres.start();
    const [back, acknowledged] = [performance.now(), load.acknowledged.length];
    await load.until('a write to succeed', () => load.acknowledged.length > acknowledged);
    slowestRecoveryMs = Math.max(slowestRecoveryMs, Math.round(performance.now() - back));
    await load.untilAllWorks();
    assert.equal((await fetch(`${server.url}/readyz`)).status, 200);
  }

  return {
    restarts: modes.length,
    'calls answered unavailable': load.failures.unavailable,
    'slowest first write after a restart, ms': slowestRecoveryMs,
    ...(await reckon(server, load)),
  };
}
