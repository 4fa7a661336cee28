// Fills the disk under the file store, and then the one under the database. It needs the right to mount.
import assert from 'node:assert/strict';
import { chmodSync, closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../support/postgres.js';
import { reckon } from './support/reckoning.js';
import { serve, startLoad } from './support/serve.js';
import { mountSmallDisk } from './support/small-disk.js';

const FULL_MS = 10_000;
const REFUSALS = 20;
/** With no room, a table cannot grow, which is an error. With less than a segment, the log cannot, which is a PANIC. */
const [NO_ROOM, UNDER_A_SEGMENT] = [0, 15];
const tolerated = ['unavailable'];

export default async function fullDisk(context) {
  const underDatabase = context.database === 'embedded' ? underEmbedded : underPostgres;
  return { 'under the file store': await underFileStore(context), 'under the database': await underDatabase(context) };
}

/** The server's log is on this disk too, as it is with `purser serve 2> log`. */
async function underFileStore(context) {
  const disk = mountSmallDisk(context, join(context.storage.dataDir, 'blobs'), 200);
  const logFile = join(disk.folder, 'log');
  const stderr = openSync(logFile, 'a');
  const server = await serve(context, { stderr }).finally(() => closeSync(stderr));
  const load = await startLoad(context, server, { tolerated, callsASecond: 100 });

  await whileFull(context, load, disk, NO_ROOM);
  assert((await server.rest('PUT /lanes/spare', {})).ok, 'A write that needs no file was refused.');
  disk.makeRoom();
  await load.untilAllWorks();
  const figures = { refusals: load.failures.unavailable, ...(await reckon(server, load)) };

  await server.call('e_read', { action: 'none' });
  await server.stop();
  assert.match(readFileSync(logFile, 'utf8'), /invalid_action/, 'The log did not go on once there was room.');
  return figures;
}

async function underEmbedded(outer) {
  const disk = mountSmallDisk(outer, join(outer.storage.dataDir, 'small'), 400);
  const context = { ...outer, storage: { dataDir: join(disk.folder, 'data') } };
  disk.fill(UNDER_A_SEGMENT);
  await assert.rejects(serve(context), /disk is full|No space left/, 'The first start does not say what is wrong.');
  disk.makeRoom();

  let server = await serve(context);
  const load = await startLoad(context, server, { tolerated: [...tolerated], ...DATABASE_LOAD });
  for (const leaveMb of [NO_ROOM, UNDER_A_SEGMENT]) {
    await whileFull(context, load, disk, leaveMb, () => leaveMb === NO_ROOM || /PANIC/.test(server.log()));
    assert.equal((await fetch(`${server.url}/healthz`)).status, 200);
    disk.makeRoom();
    await load.untilAllWorks();
  }
  assert.match(server.log(), /No space left/, 'The log does not say what is wrong.');

  // An operator's first move is a restart. It may fail, but it must neither hang nor do harm.
  await whileFull(context, load, disk, NO_ROOM);
  await load.pause();
  await server.stop();
  const restart = await serve(context).then(
    (started) => started.stop().then(() => 'starts'),
    (error) => assert.match(error.message, /No space left/) ?? 'says why it cannot',
  );
  disk.makeRoom();
  load.sendTo((server = await serve(context)));
  await load.untilAllWorks();
  return { refusals: load.failures.unavailable, 'a start while it is full': restart, ...(await reckon(server, load)) };
}

async function underPostgres(outer) {
  // PostgreSQL's own user must get through to its folder.
  chmodSync(outer.storage.dataDir, 0o711);
  const disk = mountSmallDisk(outer, join(outer.storage.dataDir, 'small'), 400);
  const postgres = await startPostgres({ parent: disk.folder });
  outer.defer(() => postgres.remove());
  const storage = { dataDir: join(outer.storage.dataDir, 'data'), databaseUrl: await postgres.createDatabase() };
  const context = { ...outer, storage };
  const server = await serve(context);
  const load = await startLoad(context, server, { tolerated, ...DATABASE_LOAD });

  let shutdowns = 0;
  for (const leaveMb of [NO_ROOM, UNDER_A_SEGMENT]) {
    await whileFull(context, load, disk, leaveMb);
    disk.makeRoom();
    // PostgreSQL gives up if it has no room to recover from a PANIC. Starting it is then its supervisor's job.
    await sleep(1000);
    if (!existsSync(join(postgres.folder, 'data/postmaster.pid'))) await postgres.start().then(() => shutdowns++);
    await load.untilAllWorks();
  }
  return {
    refusals: load.failures.unavailable,
    'PostgreSQL shut itself down': shutdowns,
    ...(await reckon(server, load)),
  };
}

/** Mostly uploads that go into the database, so that what room is left goes quickly. */
const DATABASE_LOAD = {
  errands: ['record', 'run', 'import', 'append', 'look', ...Array(15).fill('upload')],
  largeShare: 0,
  callsASecond: 100,
};

async function whileFull({ scale }, load, disk, leaveMb, hasStruck = () => true) {
  const before = load.failures.unavailable ?? 0;
  disk.fill(leaveMb);
  await load.until('the full disk to be felt', () => load.failures.unavailable >= before + REFUSALS && hasStruck());
  await sleep(FULL_MS * scale);
  load.assertWell();
}
