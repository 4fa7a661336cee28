import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';

/** The path of an installed component's program. A missing one fails the test: it is never skipped. */
export function programPath(name: string) {
  const path = join(resolve(process.env.PURSER_COMPONENTS_DIR ?? '.components'), 'bin', name);
  if (!existsSync(path)) throw new Error(`${path} is missing. Run scripts/install-components.sh first.`);
  return path;
}

export function freePort(): Promise<number> {
  return new Promise((found) => {
    const server = createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => found(port));
    });
  });
}
