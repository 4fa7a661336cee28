// Rows into the example shop on PostgreSQL, beside `psql \copy`, and out again, beside a tenth as many.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { asCsv, writeGoods } from '../support/goods.js';
import { createAgent } from '../support/lane.js';
import { inTurns, medians, millisecondsOf } from '../support/measure.js';
import { cpuSeconds, familyCpuSeconds, peakResidentMb } from '../support/process-use.js';
import { startPurser, succeeded } from '../support/purser.js';
import { figure, note, table, target } from '../support/report.js';

const WARM_UP_ROWS = 10_000;
const PROFILE = { scopes: ['tools:write', 'files:write'], commands: ['SHOP_GOODS.*'] };

export async function importRows({ rounds = 3, rows, folder, postgres, keep }) {
  const cluster = await postgres();
  const databaseUrl = await cluster.createDatabase();
  const psql = async (command) =>
    (await promisify(execFile)(join(cluster.bin, 'psql'), ['-XAt', databaseUrl, '-c', command])).stdout.trim();
  const emptyTable = () => psql('TRUNCATE purser.shop_goods CASCADE; CHECKPOINT');
  const fewer = Math.ceil(rows / 10);
  const fileOf = (count, format = 'jsonl') => join(folder, `${count}.${format}`);
  for (const count of [WARM_UP_ROWS, fewer, rows]) writeGoods(fileOf(count), count);
  writeGoods(fileOf(rows, 'csv'), rows, asCsv);

  /** Each turn has a new process, since a peak of memory cannot be taken back. */
  async function throughPurser(count) {
    const purser = keep(await startPurser({ dataDir: join(folder, 'data'), databaseUrl }));
    const agent = await createAgent(purser, 'bench', PROFILE);
    const pids = { server: purser.pid, database: cluster.pid() };
    await inAndOut(agent, fileOf(WARM_UP_ROWS), WARM_UP_ROWS, pids);
    await emptyTable();
    const sample = { ...(await inAndOut(agent, fileOf(count), count, pids)), peakMb: peakResidentMb(purser.pid) };
    await purser.stop();
    await emptyTable();
    note(`Purser, ${figure(count)} rows: ${figure(sample.importMs)} ms to import, ${figure(sample.allMs)} ms in all`);
    return sample;
  }

  async function throughCopy() {
    const before = familyCpuSeconds(cluster.pid());
    const importMs = await millisecondsOf(async () =>
      assert.equal(await psql(`\\copy purser.shop_goods FROM '${fileOf(rows, 'csv')}' csv`), `COPY ${rows}`),
    );
    const databaseCpu = familyCpuSeconds(cluster.pid()) - before;
    await emptyTable();
    note(`psql, ${figure(rows)} rows: ${figure(importMs)} ms`);
    return { importMs, databaseCpu };
  }

  // Purser goes first, and makes the table.
  const subjects = [() => throughPurser(fewer), () => throughPurser(rows), throughCopy];
  const [small, large, copy] = (await inTurns(subjects, rounds, (sample) => sample())).map(medians);
  return report({ ...small, rows: fewer }, { ...large, rows }, copy);
}

/** Uploads, imports, exports and downloads. What comes back must be the same bytes. */
async function inAndOut(agent, file, count, pids) {
  const headers = { authorization: `Bearer ${agent.key}` };
  const urlOf = (path) => `${agent.url}/api/v1/files/${path}`;
  const run = async (command, params) =>
    succeeded(await agent.call('tool_run', { unit: 'SHOP_GOODS', command, params }));
  const sent = await sha256Of(createReadStream(file));

  const uploadMs = await millisecondsOf(async () => {
    const upload = { method: 'PUT', headers, body: createReadStream(file), duplex: 'half' };
    succeeded(await (await fetch(urlOf('goods.jsonl'), upload)).json());
  });
  const before = [cpuSeconds(pids.server), familyCpuSeconds(pids.database)];
  const importMs = await millisecondsOf(async () => {
    assert.equal((await run('import', { goods: { file: 'goods.jsonl' } })).detail.imported, count);
  });
  const [serverCpu, databaseCpu] = [cpuSeconds(pids.server) - before[0], familyCpuSeconds(pids.database) - before[1]];
  const outMs = await millisecondsOf(async () => {
    const { goods } = (await run('export', {})).tables;
    const received = await sha256Of((await fetch(urlOf(goods.file), { headers })).body);
    assert.equal(received, sent, 'The export differs from the file that was imported.');
  });
  return { uploadMs, importMs, outMs, allMs: uploadMs + importMs + outMs, serverCpu, databaseCpu };
}

async function sha256Of(chunks) {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

function report(small, large, copy) {
  const [many, beside] = [`${figure(large.rows)} rows`, `${figure(small.rows)} rows`];
  const [speed, time, memory] = [
    copy.importMs / large.importMs,
    large.allMs / small.allMs,
    large.peakMb - small.peakMb,
  ];
  const growth = { beside, atMost: true };
  const targets = [
    target({ work: `Importing ${many}`, beside: '`psql \\copy`', measured: speed, must: 0.15, aim: 0.4 }),
    target({ work: `${many} in and out: time`, ...growth, measured: time, must: 14, aim: 10 }),
    target({ work: `${many} in and out: more memory`, ...growth, measured: memory, must: 100, aim: 0, unit: ' MB' }),
  ];
  const imports = [
    ['Purser', large],
    ['`psql \\copy`', copy],
  ].map(([name, { importMs, serverCpu, databaseCpu }]) => ({
    Import: name,
    Seconds: importMs / 1000,
    'Rows a second': (large.rows * 1000) / importMs,
    "Purser's CPU s": serverCpu ?? '',
    "PostgreSQL's CPU s": databaseCpu,
  }));
  const trips = [small, large].map(({ rows, uploadMs, importMs, outMs, allMs, peakMb }) => ({
    Rows: rows,
    'Upload s': uploadMs / 1000,
    'Import s': importMs / 1000,
    'Export and download s': outMs / 1000,
    'In all s': allMs / 1000,
    'Peak MB': peakMb,
  }));
  return { targets, tables: [table(imports), table(trips)] };
}
