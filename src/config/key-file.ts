import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, randomHex, syncPath } from '../kernel/index.js';

export function hasKeyFile(dataDir: string, name: string): boolean {
  return existsSync(join(dataDir, 'keys', name));
}

/** Reads a key from the data folder, making it first if need be. Processes that race to make it agree on one. */
export function keyFile(dataDir: string, name: string, generate: () => string): string {
  const folder = join(dataDir, 'keys');
  const path = join(folder, name);
  if (!existsSync(path)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = `${path}.${randomHex(8)}`;
    try {
      writeFileSync(draft, `${generate().trim()}\n`, { mode: 0o600 });
      syncPath(draft);
      linkSync(draft, path);
      syncPath(folder);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return readFileSync(path, 'utf8').trim();
}
