// Imports a local file through the bridge, exports it into a local job, and feeds that back. Needs Linux, for /proc.
import { Buffer } from 'node:buffer';
import console from 'node:console';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { fileURLToPath, URL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startTestServer } from 'purser/testing';
import shop from '../examples/shop/dist/shop.module.js';

const ROWS = Number(process.argv[2] ?? 1_000_000);
const BATCH = 10_000;

const cwd = mkdtempSync(join(tmpdir(), 'purser-bench-'));
for (let start = 0; start < ROWS; start += BATCH) {
  const lines = Array.from({ length: Math.min(BATCH, ROWS - start) }, (_, offset) => {
    const index = start + offset;
    return `${JSON.stringify({ sku: `sku-${index}`, name: `Good ${index}`, price: index / 4, currency: 'EUR' })}\n`;
  });
  appendFileSync(join(cwd, 'goods.jsonl'), lines.join(''));
}

const server = await startTestServer({ plugins: [shop] });
const args = [fileURLToPath(new URL('../dist/cli/main.js', import.meta.url)), 'bridge', '--url', server.url];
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

  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, 'utf8'))[1];
  console.log(`peak RSS of the bridge: ${Math.round((peak * 1024) / 1e6)} MB`);
  console.log(`largest reply: ${largest} bytes`);
  console.log(`load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  await client.close();
  await server.close();
  rmSync(cwd, { recursive: true });
}
