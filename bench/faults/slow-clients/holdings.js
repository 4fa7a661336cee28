// What a server holds on to, as Linux and PostgreSQL tell it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import pg from 'pg';
import { eventually } from '../inputs/stage.js';

const POOL_SIZE = 16;
const LISTENING = '0A';

/** The ports of the clients whose sockets the server has open. */
export function connectedPorts({ url }) {
  const portOf = (address) => parseInt(address.split(':')[1], 16);
  const rows = readFileSync('/proc/net/tcp', 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.trim().split(/\s+/));
  return rows
    .filter(
      ([, local, , state, , , , , , inode]) =>
        portOf(local) === Number(new URL(url).port) && state !== LISTENING && inode !== '0',
    )
    .map(([, , remote]) => portOf(remote));
}

/** All but sockets, and the embedded database's own files. */
export function descriptors({ pid }) {
  return readdirSync(`/proc/${pid}/fd`)
    .flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`).replace(/\[\d+\]/, '');
      } catch {
        // It was closed meanwhile.
        return [];
      }
    })
    .filter((target) => !/^socket:|\/database\//.test(target))
    .sort();
}

/** A connection that was lost to the pool would look idle. So this has the server use all of them at once. */
export async function assertWholePool({ admin }, databaseUrl) {
  const hold = () => admin('POST /tools/PROBE/hold', { params: { ms: databaseUrl ? 5000 : 1 } });
  if (!databaseUrl) return void (await hold());

  const observer = new pg.Client(databaseUrl);
  await observer.connect();
  const sql = "SELECT FROM pg_stat_activity WHERE application_name = 'purser' AND state LIKE 'idle in transaction%'";
  const assertHeld = (count) =>
    eventually(async () => assert.equal((await observer.query(sql)).rowCount, count, 'Open transactions'), 10);
  try {
    await assertHeld(0);
    await Promise.all([assertHeld(POOL_SIZE), ...Array.from({ length: POOL_SIZE }, hold)]);
  } finally {
    await observer.end();
  }
}
