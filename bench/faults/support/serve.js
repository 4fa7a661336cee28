import { once } from 'node:events';
import { startPurser } from '../../support/purser.js';
import { prepare } from './errands.js';
import { Load } from './load.js';

/** Starts a server that ends with the scenario, even if it never gets ready. */
export function serve({ storage, defer }, { onSpawn, ...options } = {}) {
  return startPurser({
    ...storage,
    ...options,
    onSpawn(child) {
      const exited = once(child, 'exit');
      defer(() => child.kill('SIGKILL') && exited);
      onSpawn?.(child);
    },
  });
}

export async function startLoad({ seed, defer }, server, options) {
  await prepare(server);
  const load = new Load(server, { seed, ...options });
  defer(() => load.abort());
  await load.untilAllWorks();
  return load;
}
