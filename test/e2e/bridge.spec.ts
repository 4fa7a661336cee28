import { appendFileSync, existsSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client as ModernClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { packageFile } from '../../src/core/kernel/index.js';
import { folderWith, PURSER, serve, SHOP_CONF, storageEnv } from '../support/command.js';
import { example } from '../support/docs.js';
import { workbook } from '../support/workbooks.js';

const ROWS = 3000;
const good = (index) => ({ sku: `sku-${String(index).padStart(4, '0')}`, name: 'Good', price: index, currency: 'EUR' });
const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const GOODS = jsonl(Array.from({ length: ROWS }, (_, index) => good(index)));
const project = (files = {}) => realpathSync(folderWith({ 'goods.jsonl': GOODS, ...files }));

let server, storage, key;
const clients = [];

async function rest(method, path, body?) {
  const headers = { authorization: `Bearer ${key}`, ...(body && { 'content-type': 'application/json' }) };
  return (await fetch(`${server.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) })).json() as any;
}
const onServer = async (prefix) => (await rest('GET', `/files?prefix=${prefix}`)).files;
async function until(condition) {
  while (!(await condition())) await setTimeout(20);
}

async function connect(cwd, { modern = false, env = {}, args = ['bridge', '--url', server.url] } = {}) {
  const transport = new (modern ? ModernTransport : StdioClientTransport)({
    command: process.execPath,
    args: [PURSER, ...args],
    cwd,
    env: { PURSER_KEY: key, ...env },
    stderr: 'pipe',
  });
  const info = { name: 'tests', version: '1' };
  const mcp: any = modern
    ? new ModernClient(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } })
    : new Client(info);
  const seen = { log: '', largest: 0, progress: [] };
  transport.stderr.on('data', (text) => (seen.log += text));
  clients.push(mcp);
  await mcp.connect(transport);
  const call = async (name, sent, signal?) => {
    const options = { signal, onprogress: ({ message }) => seen.progress.push(message) };
    const result = await mcp.callTool({ name, arguments: sent }, ...(modern ? [options] : [undefined, options]));
    seen.largest = Math.max(seen.largest, JSON.stringify({ jsonrpc: '2.0', id: 1000, result }).length);
    return JSON.parse(result.content[0].text);
  };
  const goods = (command, more = {}) => call('tool_run', { unit: 'SHOP_GOODS', command, ...more });
  const load = (reference) => goods('import', { params: { goods: reference } });
  return { mcp, call, goods, load, seen, pid: transport.pid };
}

beforeAll(async () => {
  storage = await storageEnv();
  server = await serve(['--conf', SHOP_CONF], storage);
  key = server.key;
});
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

it.each([
  ['1.x', false],
  ['2.x', true],
])('imports a local file, exports it into a job and feeds that back, from the %s client', async (_, modern) => {
  const cwd = project();
  const { mcp, goods, load, seen } = await connect(cwd, { modern });
  expect(await load({ file: 'goods.jsonl' })).toMatchObject({ detail: { imported: ROWS } });
  const table = (await goods('export', { into: 'job' })).tables.goods;
  expect(table).toMatchObject({
    file: join(cwd, '.purser/tables/SHOP_GOODS.export.goods.jsonl'),
    job_file: join(cwd, '.purser/tables/job.goods.jsonl'),
    job_rows: ROWS,
  });
  expect(readFileSync(table.job_file, 'utf8')).toBe(GOODS);
  expect(await load({ file: table.job_file, sha256: table.sha256 })).toMatchObject({ detail: { imported: ROWS } });

  expect(seen.largest).toBeLessThanOrEqual(4000);
  expect(seen.progress.join()).toMatch(/uploading goods.jsonl.*downloading goods/);
  expect([...(await onServer('.bridge/')), ...(await onServer('tables/job'))]).toEqual([]);
  expect((await mcp.listTools()).tools.find(({ name }) => name === 'files').description).toContain(cwd);
  expect((await mcp.readResource({ uri: 'skill://purser/SKILL.md' })).contents[0].text).toContain('tool_run');
  await expect(mcp.callTool({ name: 'nothing', arguments: {} })).rejects.toMatchObject({ code: -32602 });
});

it('finds references however they are sent, and names local paths in errors', async () => {
  const list = `\n${jsonl([{ path: 'b é.txt', element: 'sku-0002' }])}`;
  const cwd = project({ 'b é.txt': 'b', 'list.jsonl': list, 'bad.jsonl': `${list}\n{"path":"b é.txt"}` });
  const { goods, load, call } = await connect(cwd);
  const file = { file: 'goods.jsonl' };
  const twins = [load(file), load(JSON.stringify(file)), goods('import', { params: JSON.stringify({ goods: file }) })];
  for (const reply of await Promise.all(twins)) expect(reply).toMatchObject({ detail: { imported: ROWS } });
  expect(await load({ literal: { file: 'none' } })).toMatchObject({ error: 'invalid_arguments' });
  expect((await goods('attachments', { params: { sku: '{"file":"none"}' } })).error).not.toBe('file_not_found');
  expect(await load({ file: 'none' })).toMatchObject({ error: 'file_not_found', path: join(cwd, 'none') });
  expect(await load({ ...file, sha256: '0'.repeat(64) })).toMatchObject({ path: join(cwd, 'goods.jsonl') });

  await goods('attach', { files: [{ path: 'b é.txt', element: 'sku-0001' }] });
  await goods('attach', { files: { file: 'list.jsonl' } });
  for (const sku of ['sku-0001', 'sku-0002']) {
    expect((await goods('attachments', { params: { sku } })).tables.attachments.head).toMatchObject([
      { name: 'b é.txt' },
    ]);
  }
  expect(await goods('attach', { files: [{ file: 'list.jsonl' }] })).toMatchObject({ ok: true });
  expect(await goods('attach', { files: { file: 'bad.jsonl' } })).toMatchObject({ fields: [{ line: 4 }] });
  const many = Array(101).fill({ path: 'none', element: 'sku-0001' });
  expect(await goods('attach', { files: many })).toMatchObject({ error: 'too_many_files', limit: 100 });
  expect(await call('e_write', { action: 'ingest', content: 'Through the bridge.' })).toMatchObject({ ok: true });
  expect(await call('e_read', { action: 'find', query: 'bridge' })).toMatchObject({ ok: true });
});

it('keeps to its folders, and serves `files` from its own', async () => {
  const [cwd, outside, allowed] = [project(), project(), project()];
  const { call, load } = await connect(cwd, { args: ['bridge', '--url', `${server.url}/mcp`, '--allow', allowed] });
  const files = (action, more) => call('files', { action, ...more });
  const path = join(cwd, '.purser/in/a.txt');
  expect(await files('write', { path: 'in/a.txt', content: 'a\r\nb\n' })).toMatchObject({ path, size: 5 });
  const page = await files('read', { path, limit: 1 });
  expect([page.lines, (await files('read', { path, cursor: page.next_cursor })).lines]).toEqual([['a'], ['b']]);
  expect(await files('read', { path, limit: '1', toolCallId: 'a', content: [] })).toMatchObject({ lines: ['a'] });
  expect(await files('read', { path, limit: '0x1' })).toMatchObject({ fields: [{ field: 'limit', rule: 'type' }] });
  expect(await files('write', { path, content: '\ud83d' })).toMatchObject({ fields: [{ rule: 'text' }] });
  expect((await files('list', {})).files).toMatchObject([{ path }]);
  expect((await files('list', { from_line: 1, upload: false, limit: 'null', cursor: 'null' })).files).toHaveLength(1);
  expect(await files('list', { from_line: 2 })).toMatchObject({ fields: [{ rule: 'unknown_field' }] });
  expect(await files('delete', { path })).toEqual({ ok: true, path });
  expect(existsSync(path)).toBe(false);

  symlinkSync(outside, join(cwd, '.purser/out'));
  expect(await load({ file: join(allowed, 'goods.jsonl') })).toMatchObject({ ok: true });
  const refusals = await Promise.all([
    ...[join(outside, 'goods.jsonl'), '.purser/out/goods.jsonl', '.', 'a\0'].map((file) => load({ file })),
    ...['../a', 'out/a', join(allowed, 'a'), '.bridge/lock'].map((path) => files('write', { path, content: '' })),
    files('delete', { path: 'out/goods.jsonl' }),
    load({ file: 'C:\\data\\rows.jsonl' }),
    files('write', { path: 'C:\\data\\rows.jsonl', content: '' }),
  ]);
  expect(refusals.map(({ error }) => error)).toEqual(Array(11).fill('invalid_path'));
});

it('appends each call once, from two bridges, and takes back a half-done append', async () => {
  const cwd = project();
  const job = join(cwd, '.purser/tables/job.goods.jsonl');
  const bridges = await Promise.all([connect(cwd), connect(cwd)]);
  const page = ({ goods }, page, into = 'job') =>
    goods('list', { params: { page, page_size: 100 }, into, idempotency_key: `page-${page}` });
  await Promise.all(bridges.flatMap((bridge) => [1, 2, 3, 4].map((number) => page(bridge, number))));
  const expected = (rows) => GOODS.split('\n').slice(0, rows);
  const lines = () => readFileSync(job, 'utf8').trimEnd().split('\n').sort();
  expect(lines()).toEqual(expected(400));
  expect(await page(bridges[0], 1, 'other')).toMatchObject({ error: 'idempotency_conflict' });
  expect(await page(bridges[0], 1, '../job')).toMatchObject({ fields: [{ field: 'into' }] });

  const { ino, size } = statSync(job, { bigint: true });
  const note = [{ file: job, inode: String(ino), sizeBefore: Number(size), rowsAfter: 500 }];
  writeFileSync(join(cwd, '.purser/.bridge/pending'), JSON.stringify(note));
  appendFileSync(job, '{"sku":"sku-04');
  expect((await page(bridges[1], 5)).tables.goods.job_rows).toBe(500);
  expect(lines()).toEqual(expected(500));
});

it('takes the word null for a key or a job that was left out, as the server does', async () => {
  const { goods } = await connect(project());

  const reply = await goods('list', { params: { page_size: 1 }, into: 'null', idempotency_key: 'null' });

  expect(reply.tables.goods).toMatchObject({ rows: 1 });
  expect(reply.tables.goods).not.toHaveProperty('job_file');
});

it('deletes the uploads of a bridge that was killed', async () => {
  const cwd = project({ 'many.jsonl': GOODS.repeat(20) });
  const first = await connect(cwd);
  const call = first.load({ file: 'many.jsonl' }).catch(() => 'lost');
  await until(async () => (await onServer('.bridge/')).length > 0);
  process.kill(first.pid, 'SIGKILL');
  expect(await call).toBe('lost');
  await (await connect(cwd)).load({ file: 'goods.jsonl' });
  expect(await onServer('.bridge/')).toEqual([]);
});

it('runs a local script on local inputs, and brings its files down', async () => {
  const code = `
    const rows = [];
    for await (const row of purser.rows(args.from)) if (row.price < 2) rows.push(row);
    await purser.write('tables/cheap.jsonl', rows);
    console.log('x'.repeat(9000));`;
  const cwd = project({ 'cheap.js': code });
  const { call } = await connect(cwd);
  for (const from of ['goods.jsonl', join(cwd, 'goods.jsonl')]) {
    const reply = await call('script_run', { code: { file: 'cheap.js' }, args: { from }, inputs: [from] });
    const file = join(cwd, '.purser/tables/cheap.jsonl');
    expect(Object.values(reply.tables)).toMatchObject([{ file }]);
    expect(readFileSync(file, 'utf8')).toBe(jsonl([good(0), good(1)]));
    expect(readFileSync(reply.output_file.file, 'utf8').trim()).toHaveLength(9000);
  }
});

it("passes on the server's progress, and a cancellation", async () => {
  const { call, seen } = await connect(project());
  const stop = new AbortController();
  const running = call('script_run', { code: 'for (;;);', inputs: ['goods.jsonl'] }, stop.signal).catch(() => 'gone');
  await until(() => seen.progress.includes('working'));
  stop.abort();
  expect(await running).toBe('gone');
  await until(async () => JSON.stringify(await rest('GET', '/audit/events?type=script_run')).includes('cancelled'));
  await until(async () => (await onServer('.bridge/')).length === 0);
});

it('tells a reader that it cannot upload, and still brings its tables', async () => {
  await rest('PUT', '/profiles/reader', { scopes: ['tools:read'], commands: ['SHOP_GOODS.*'] });
  const reader = await rest('POST', '/keys', { principal: 'reader', profiles: ['reader'] });
  const { goods } = await connect(project({ sku: 'sku-0001' }), { env: { PURSER_KEY: reader.key } });
  const refusal = await goods('attachments', { params: { sku: { file: 'sku' } } });
  expect(refusal).toMatchObject({ error: 'forbidden', reason: 'cannot_upload', scope: 'files:write' });
  expect(readFileSync((await goods('export')).tables.goods.file, 'utf8')).toBe(GOODS);
});

it('starts with a wrong key, and says so', async () => {
  const { mcp, goods, seen } = await connect(project(), { env: { PURSER_KEY: 'psk_wrong' } });
  expect(await goods('export')).toMatchObject({ error: 'unauthenticated', reason: 'wrong_key' });
  await expect(mcp.listTools()).rejects.toThrow('does not accept the key');
  expect(seen.log).toContain('does not accept the key');
});

it('connects with each example in the docs', async () => {
  const examples = [...readFileSync(packageFile('docs/agents/bridge.md'), 'utf8').matchAll(/```json\n(.*?)```/gs)];
  expect(examples).toHaveLength(3);
  for (const [, example] of examples) {
    const cwd = project();
    const config = JSON.parse(
      example
        .replaceAll('http://127.0.0.1:7420', server.url)
        .replaceAll('${workspaceFolder}', cwd)
        .replace(/\$\{(?:PURSER_KEY|env:PURSER_KEY|input:purser-key)\}/, key),
    );
    const { command, args, env } = (config.mcpServers ?? config.servers).purser;
    const { load } = await connect(cwd, { args, env: { PURSER_KEY: '', ...env } });
    expect([command, (await load({ file: 'goods.jsonl' })).ok]).toEqual(['purser', true]);
  }
});

it('carries a call over a lost reply and a closed port, and runs it once', async () => {
  let lostCall;
  const proxy = createServer((near) => {
    const far = createConnection(Number(new URL(server.url).port), '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => near.destroy());
    near.on('close', () => far.destroy()).pipe(far);
    far.on('data', (data) => {
      const callId = /call_[0-9a-f]{8}\w*/.exec(data.toString())?.[0];
      if (lostCall || !callId) return near.write(data);
      lostCall = callId;
      proxy.close();
      near.resetAndDestroy();
    });
  }).unref();
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', () => resolve(undefined)));
  const { port } = proxy.address() as any;
  const { load, seen } = await connect(project(), { args: ['bridge', '--url', `http://127.0.0.1:${port}`] });
  const reply = load({ file: 'goods.jsonl' });
  await until(() => seen.progress.filter((message) => message === 'waiting for the server').length > 1);
  proxy.listen(port, '127.0.0.1');
  expect(await reply).toMatchObject({ call_id: lostCall, detail: { imported: ROWS } });
  proxy.close();
});

it('runs an approved call from a new bridge that knows only what tool_list says', async () => {
  await rest('PUT', '/profiles/careful', { scopes: ['tools:write'], commands: ['SHOP_*'], needs_approval: ['*'] });
  const env = { PURSER_KEY: (await rest('POST', '/keys', { principal: 'careful', profiles: ['careful'] })).key };
  const cwd = project({ 'photo.txt': 'A photo.', 'other.jsonl': jsonl([good(1)]) });
  const first = await connect(cwd, { env });
  const asked = [
    await first.load({ file: 'goods.jsonl' }),
    await first.goods('attach', { files: [{ path: 'photo.txt', element: good(0).sku }] }),
  ];
  expect(await first.load({ file: 'goods.jsonl' })).toEqual(asked[0]);
  for (const { approval_id } of asked) await rest('POST', `/approvals/${approval_id}/approve`, {});

  const { call } = await connect(cwd, { env });
  const [attach, load] = (await call('tool_list', {})).approvals;
  const repeat = ({ unit, command, params, files, approval_id }) =>
    call('tool_run', { unit, command, params, files, approval_id });

  expect(load).toMatchObject({ state: 'approved', params: { goods: { file: join(cwd, 'goods.jsonl') } } });
  expect((await repeat({ ...load, params: { goods: { file: 'other.jsonl' } } })).error).toBe('approval_required');
  const { detail, call_id } = await repeat(load);
  expect(detail).toEqual({ imported: ROWS });
  expect(await repeat(load)).toEqual({ ok: false, error: 'approval_used', call_id });
  expect(await repeat(attach)).toMatchObject({ ok: true });
});

it("follows the guide: describes a supplier's workbook, imports it under an approval, and converts the result", async () => {
  const calls = example('docs/agents/spreadsheets.md', 'describe', 'jsonl')
    .split(/\n(?=\{)/)
    .map((text) => JSON.parse(text));
  const prices = Array.from({ length: ROWS }, (_, index) => [good(index).sku, 'Größe L', `${index},09`, 'EUR', 'x']);
  const header = ['Artikel-Nr', 'Bezeichnung', 'Neuer Preis', 'Währung', 'Notiz'];
  const cwd = project();
  writeFileSync(join(cwd, 'preise.xlsx'), workbook({ März: [['Preisliste'], [], header, ...prices], AGB: [['Text']] }));
  await rest('PUT', '/profiles/buyer', {
    scopes: ['tools:write', 'files:write'],
    commands: ['SHOP_GOODS.*'],
    needs_approval: ['SHOP_GOODS.import'],
  });
  const made = await rest('POST', '/keys', { principal: 'buyer', profiles: ['buyer'] });
  const { call, seen } = await connect(cwd, { env: { PURSER_KEY: made.key } });
  const step = (at, more = {}) => call(calls[at].tool, { ...calls[at].arguments, ...more });

  expect(await step(0)).toMatchObject({ format: 'xlsx', sheets: ['März', 'AGB'], columns: header, rows: ROWS });
  const { approval_id } = await step(1);
  const [{ download }] = (await rest('GET', `/approvals/${approval_id}`)).inputs;
  const shown = await (
    await fetch(`${server.url}/api/v1${download}`, { headers: { authorization: `Bearer ${key}` } })
  ).text();
  expect(shown).toBe(
    jsonl(prices.map(([sku, name], index) => ({ sku, name, price: Number(`${index}.09`), currency: 'EUR' }))),
  );
  await rest('POST', `/approvals/${approval_id}/approve`, {});
  expect(await step(1, { approval_id })).toMatchObject({ detail: { imported: ROWS } });
  const { tables } = await step(2);
  const { path } = await step(3);

  const described = await call('files', { action: 'describe', path });
  expect(described).toMatchObject({ format: 'xlsx', rows: tables.goods.rows });
  expect(described.head[0]).toEqual(tables.goods.head[0]);
  expect(seen.largest).toBeLessThan(4096);
});

it('says that there is no server, and works again after a restart', async () => {
  const early = await connect(project());
  await early.mcp.listTools();
  await server.stop('SIGKILL');
  const late = await connect(project());
  expect(await late.goods('export')).toMatchObject({ error: 'unavailable', reason: 'no_server' });
  expect(late.seen.log).toContain('No Purser server answers');

  server = await serve(['--conf', SHOP_CONF, '--port', new URL(server.url).port], storage);
  expect(await early.load({ file: 'goods.jsonl' })).toMatchObject({ detail: { imported: ROWS } });
  expect(await late.goods('export')).toMatchObject({ ok: true });
});
