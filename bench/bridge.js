// Imports a local file through the bridge, exports it into a local job, and feeds that back. Needs Linux, for /proc.
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startTestServer } from 'purser/testing';
import shop from '../examples/shop/dist/shop.module.js';
import { writeGoods } from './support/goods.js';
import { peakResidentMb } from './support/process-use.js';
import { PURSER } from './support/purser.js';

const ROWS = Number(process.argv[2] ?? 1_000_000);

const cwd = mkdtempSync(join(tmpdir(), 'purser-bench-'));
writeGoods(join(cwd, 'goods.jsonl'), ROWS);

const server = await startTestServer({ plugins: [shop] });
const args = [PURSER, 'bridge', '--url', server.url];
const transport = new StdioClientTransport({
  command: process.execPath,
  args,
  cwd,
  env: { PURSER_KEY: server.admin.key },
});
const client = new Client({ name: 'bench', version: '1' });
let largest = 0;

async function run(label, call) {
  const started = performance.now();
  const request = { name: 'tool_run', arguments: { unit: 'SHOP_GOODS', ...call } };
  const result = await client.callTool(request, undefined, { onprogress() {}, resetTimeoutOnProgress: true });
  if (result.isError) throw new Error(result.content[0].text);
  largest = Math.max(largest, Buffer.byteLength(JSON.stringify({ jsonrpc: '2.0', id: 1, result })));
  const reply = result.structuredContent;
  const rows = reply.tables.goods?.job_rows ?? reply.detail.imported;
  if (rows !== ROWS) throw new Error(`${label} handled ${rows} rows.`);
  console.log(`${label}: ${rows} rows in ${((performance.now() - started) / 1000).toFixed(1)} s`);
  return reply;
}

try {
  const started = performance.now();
  await client.connect(transport);
  console.log(`start: ${Math.round(performance.now() - started)} ms`);
  await run('import', { command: 'import', params: { goods: { file: 'goods.jsonl' } } });
  const { tables } = await run('export', { command: 'export', into: 'job' });
  await run('feed back', { command: 'import', params: { goods: { file: tables.goods.job_file } } });

  console.log(`peak RSS of the bridge: ${Math.round(peakResidentMb(transport.pid))} MB`);
  console.log(`largest reply: ${largest} bytes`);
  console.log(`load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  await client.close();
  await server.close();
  rmSync(cwd, { recursive: true });
}
