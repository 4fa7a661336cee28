import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, programPath } from './programs.ts';

const NOBODY = 65534;

/** Jest's global set-up: one PostgreSQL with pgvector, on which every test then makes its own database. */
export default async function startPostgres() {
  const [initdb, pgCtl] = [programPath('initdb'), programPath('pg_ctl')];
  const folder = mkdtempSync(join(tmpdir(), 'purser-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    execFileSync(program, ['-D', join(folder, 'data'), ...args], { cwd: folder, ...user });

  const port = await freePort();
  // No test cuts this server's power, so it need not wait for the disk.
  const options = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c max_connections=300 -c fsync=off`;
  run(initdb, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale', 'C', '--no-sync');
  run(pgCtl, '-l', join(folder, 'log'), '-o', options, '-w', 'start');
  process.env.PURSER_TEST_DATABASE_URL = `postgres://postgres@127.0.0.1:${port}/postgres`;

  process.once('exit', () => {
    run(pgCtl, '-m', 'immediate', 'stop');
    rmSync(folder, { recursive: true, force: true });
  });
}
