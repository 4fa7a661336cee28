import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { folderWith, PURSER, purser } from '../../../support/command.js';
import { sql } from '../../../support/server.js';
import { put } from '../tools/support.js';
import { useRecords } from './support.js';

const { server, lane, member } = useRecords();
const counts = (created, updated, unchanged, removed, more = {}) => ({
  ok: true,
  created,
  updated,
  unchanged,
  removed,
  ...more,
});
const guide = (...names) =>
  `---\nteam: ops\n---\n# Guide\n\n${names.map((name) => `## ${name[0]}\n\nAbout ${name}.\n`).join('\n')}`;

async function importer() {
  const home = (await lane()).lane;
  const one = await member({
    home_lane: home,
    scopes: ['records:write', 'audit:read', 'files:write', 'tools:read', 'scripts:run'],
  });
  async function load(text, file = 'guide.md', more = {}) {
    await put(one.agent, file, text);
    return one.write('import', { file, ...more });
  }
  /** Walks the thread from the section with this key. */
  async function walk(key) {
    const texts = [];
    for (let [record] = (await one.read('get', { keys: [key] })).records; record;) {
      texts.push(record.content.replace(/.*About /s, ''));
      record = (await one.read('related', { sr_id: record.sr_id })).records.find(
        ({ direction }) => direction === 'after',
      );
    }
    return texts.join('');
  }
  return { ...one, home, load, walk };
}

it("forgets a document's name when its sections are purged", async () => {
  const { load, read } = await importer();
  await load(guide('A'), 'dismissal.md');
  const named = () => sql(server, "SELECT FROM imported_documents WHERE thread = 'dismissal.md'");
  expect(await named()).toHaveLength(1);

  const [{ sr_id }] = (await read('get', { keys: ['dismissal.md#A'] })).records;
  await server.admin.rest(`POST /records/${sr_id}/purge`, { confirm: true });

  expect(await named()).toEqual([]);
});

it('writes only the sections that changed, and keeps their order', async () => {
  const { load, walk, read } = await importer();

  expect(await load(guide('A', 'B', 'C', 'D'))).toEqual(counts(4, 0, 0, 0));
  expect((await read('get', { keys: ['guide.md#B'] })).records).toMatchObject([
    { content: 'Guide > B\n\nAbout B.', thread: 'guide.md', properties: ['team:ops'], source_type: 'documentary' },
  ]);
  expect(await load(`\ufeff${guide('A', 'B', 'C', 'D').replaceAll('\n', '\r\n')}`)).toEqual(counts(0, 0, 4, 0));
  expect(await load(guide('A', 'X', 'B2', 'D'))).toEqual(counts(1, 1, 2, 1));
  expect(await walk('guide.md#A')).toBe('A.X.B2.D.');
  expect(await load(guide('D', 'C3', 'A', 'X', 'B2'))).toEqual(counts(1, 0, 4, 0));
  expect(await walk('guide.md#D')).toBe('D.C3.A.X.B2.');
  expect((await read('find', { query: 'C3' })).records[0].key).toBe('guide.md#C');
});

it("keeps a person's delete and labels, and drops the labels that the document has dropped", async () => {
  const { load, read, system, property, get } = await importer();
  await load(guide('A', 'B'));
  const [a, b] = (await read('get', { keys: ['guide.md#A', 'guide.md#B'] })).records.map(({ sr_id }) => sr_id);
  await property('add', { sr_ids: [a], properties: ['checked:yes'] });
  await system('delete', { sr_ids: [b] });

  expect(await load(guide('A', 'B').replace('team: ops', 'owner: db'))).toEqual(
    counts(0, 1, 0, 0, { kept_deleted: 1 }),
  );
  expect((await get(a)).properties).toEqual(['checked:yes', 'owner:db']);
});

it('imports rows, all or none', async () => {
  const { load, read } = await importer();
  const csv = 'Nr;Content;Properties\n007;First;state:open\n008;Second;\n';
  const options = { file: { file: 'a.csv', rename: { Nr: 'key' } }, properties: ['from:desk'] };

  expect(await load(csv, 'a.csv', options)).toEqual(counts(2, 0, 0, 0));
  expect(await load(csv.replace('Second', 'Changed'), 'a.csv', options)).toEqual(counts(0, 1, 1, 0));
  expect((await read('get', { keys: ['007'] })).records[0].properties).toEqual(['from:desk', 'state:open']);
  expect(await load('{"content":"a"}\n{"contnet":"b"}\n', 'b.jsonl')).toMatchObject({
    fields: expect.arrayContaining([expect.objectContaining({ field: 'file.contnet', line: 2 })]),
  });
  expect(await load('x', 'a.pdf')).toMatchObject({ fields: [{ field: 'file', rule: 'format' }] });
  expect(await read('count')).toMatchObject({ total: 2 });
});

it('lets a script reach the records of its caller, and no others', async () => {
  const [{ agent, read }, other] = [await importer(), await importer()];
  const theirs = await other.ingest('Theirs.');
  const code = `await purser.call('e_write', { action: 'ingest', content: 'Mine.', key: 'a' });
    console.log((await purser.call('e_read', { keys: ['a'], sr_ids: [args.theirs] })).not_found.length);
    for (const [tool, sent] of [['files', {}], ['e_write', { action: 'x' }], ['runbook', { action: 'get' }], ['e_read', { agent_profile: 'admin' }]]) {
      await purser.call(tool, sent).catch(({ reply }) => console.log(reply.error));
    }`;

  expect(await agent.call('script_run', { code, args: { theirs } })).toMatchObject({
    output: '1\ninvalid_arguments\ninvalid_action\nforbidden\ninvalid_arguments\n',
  });
  expect(await read('count')).toMatchObject({ total: 1 });
});

it("imports from the agent's own disk through the bridge, under the same key each time", async () => {
  const { agent, walk } = await importer();
  const cwd = realpathSync(folderWith({ 'docs/guide.md': guide('A', 'B') }));
  const bridge = new Client({ name: 'tests', version: '1' });
  const args = [PURSER, 'bridge', '--url', server.url];
  await bridge.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { PURSER_KEY: agent.key } }),
  );
  const load = async (file) =>
    JSON.parse((await bridge.callTool({ name: 'e_write', arguments: { action: 'import', file } })).content[0].text);

  const replies = [await load('docs/guide.md'), await load(join(cwd, 'docs/guide.md'))];
  await bridge.close();

  expect(replies).toEqual([counts(2, 0, 0, 0), counts(0, 0, 2, 0)]);
  expect(await walk('docs/guide.md#A')).toBe('A.B.');
});

it('imports a folder from the command line, and names what it skips', async () => {
  const { home, read } = await importer();
  const folder = folderWith({
    'a/guide.md': guide('A', 'B'),
    'note.txt': 'Plain.',
    'rows.csv': 'key,content\n1,One\n',
    'logo.png': 'x',
    'bad.md': '---\na: [\n---\nx',
  });
  const run = () =>
    purser(['records', 'import', folder, '--lane', home, '--url', server.url], { PURSER_KEY: server.admin.key });

  const first = await run();
  writeFileSync(join(folder, 'bad.md'), 'Mended.');

  expect(first).toMatchObject({
    code: 1,
    stdout: 'Records: 4 created, 0 updated, 0 unchanged, 0 removed. Skipped 2 files.\n',
  });
  expect(first.stderr).toMatch(/logo\.png: .*bad\.md: .*front_matter.*5 of 5 files/s);
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('1 created, 0 updated, 4 unchanged') });
  expect(await read('count')).toMatchObject({ total: 5 });
});
