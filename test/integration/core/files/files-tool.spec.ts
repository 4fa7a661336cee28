import fc from 'fast-check';
import type { TestReply } from 'purser/testing';
import { jsonBytes } from '../../../../src/core/kernel/index.js';
import { useServer } from '../../../support/server.js';
import { append, get, put, WRITER } from './support.js';

const REPLY_BYTES = 2048;
const server = useServer({ limits: { reply_bytes: REPLY_BYTES } });
const files = (action: string, args = {}, agent = server.admin) => agent.call('files', { action, ...args });

/** Follows the cursors to the end, joining the pieces of long lines. */
async function readAll(path: string, args = {}) {
  const lines: string[] = [];
  let page: TestReply = {};
  do {
    const begun = page.partial ? lines.pop() : '';
    page = await files('read', { path, ...args, cursor: page.next_cursor });
    expect(jsonBytes(page)).toBeLessThanOrEqual(REPLY_BYTES);
    expect(page).toMatchObject({ ok: true, first_line: lines.length + 1 });
    lines.push(...page.lines.map((line: string, at: number) => (at === 0 ? begun + line : line)));
  } while (page.next_cursor);
  return lines;
}

it('writes, lists, reads and deletes, as the routes do', async () => {
  const path = 'notes/a.txt';
  const written = await files('write', { path: `./${path}`, content: '{"a":1}\n\nthird' });

  expect(written).toMatchObject({ ok: true, path, size: 14 });
  expect(await server.admin.rest(`PUT /file-text/${path}`, { content: '{"a":1}\n\nthird' })).toEqual(written);
  expect(await files('list', { prefix: 'notes/' })).toMatchObject({ files: [{ path, sha256: written.sha256 }] });
  const page = { ok: true, path, size: 14, first_line: 1, lines: ['{"a":1}', '', 'third'] };
  expect([await files('read', { path }), await server.admin.rest(`GET /file-text/${path}`)]).toEqual([page, page]);
  expect(await files('delete', { path })).toEqual({ ok: true, path });
  expect(await files('read', { path })).toEqual({ ok: false, error: 'file_not_found', path });
});

it('writes an empty file', async () => {
  expect(await files('write', { path: 'empty', content: '' })).toMatchObject({ ok: true, size: 0 });
  expect(await readAll('empty')).toEqual([]);
});

it.each(['read', 'write', 'delete', 'link'])('refuses bad paths in %s', async (action) => {
  for (const path of ['../x', '/etc/hosts', 'C:\\data\\rows.jsonl', '']) {
    const content = action === 'write' ? 'x' : undefined;
    expect(await files(action, { path, content })).toEqual({ ok: false, error: 'invalid_path', path });
  }
});

describe('read', () => {
  it('gives every line once and within the reply limit, in any encoding', () => {
    const line = fc.tuple(fc.constantFrom('a', 'é"', '😀', '\u001b'), fc.constantFrom(0, 1, 5, 280, 1500));
    const lines = fc.array(
      line.map(([unit, count]) => unit.repeat(count)),
      { maxLength: 6 },
    );
    const form = fc.constantFrom(['', 'utf8'], ['\ufeff', 'utf8'], ['\ufeff', 'utf16le']);
    const end = fc.constantFrom('\n', '\r\n', '\r');
    return fc.assert(
      fc.asyncProperty(lines, form, end, fc.integer({ min: 1, max: 4 }), async (all, [mark, encoding], eol, limit) => {
        await put(server.admin, 'any', Buffer.from(mark + all.map((text) => text + eol).join(''), encoding));

        expect(await readAll('any', { limit })).toEqual(all);
      }),
      { seed: 7, numRuns: 25 },
    );
  });

  it('starts at a line of a large file, and follows its appends', async () => {
    await put(server.admin, 'long', Array.from({ length: 40_000 }, (_, at) => at + 1).join('\r\n'));
    const first = await files('read', { path: 'long', from_line: 39_998, limit: 2 });
    await append(server, server.admin, 'long', 'added\n');

    expect(first).toMatchObject({ first_line: 39_998, lines: ['39998', '39999'] });
    const rest = await files('read', { path: 'long', cursor: first.next_cursor });
    expect(rest).toMatchObject({ first_line: 40_000, lines: ['40000', 'added'] });
    expect((await files('read', { path: 'long', from_line: 50_000 })).lines).toEqual([]);
  });

  it('refuses a cursor once the file is replaced', async () => {
    await put(server.admin, 'changing', '1\n2\n');
    const { next_cursor } = await files('read', { path: 'changing', limit: 1 });
    await put(server.admin, 'changing', '333\n');

    expect(await files('read', { path: 'changing', cursor: next_cursor })).toMatchObject({ error: 'file_changed' });
  });

  it.each([0x00, 0x80, 0xff])('refuses a binary file of %i, naming the line', async (byte) => {
    await put(server.admin, 'binary', Buffer.concat([Buffer.from('text\n'), Buffer.alloc(300_000, byte)]));
    const { lines, next_cursor } = await files('read', { path: 'binary' });

    expect(lines).toEqual(['text']);
    expect(await files('read', { path: 'binary', cursor: next_cursor })).toMatchObject({
      fields: [{ field: 'path', rule: 'encoding', line: 2 }],
    });
  });
});

describe('a link', () => {
  it('works for one method on one path, and dies with the key', async () => {
    await server.admin.rest('PUT /profiles/linker', WRITER);
    const { id, key } = await server.admin.rest('POST /keys', { principal: 'linker', profiles: ['linker'] });
    const headers = { authorization: `Bearer ${key}` };
    const { url, method } = await server.admin.rest('POST /file-links', { path: 'up', upload: true }, headers);
    const status = async (to: string, init = { method, body: 'sent' } as object) => (await fetch(to, init)).status;

    expect(await status(url)).toBe(200);
    expect(await get(await server.agent('linker'), 'up')).toBe('sent');
    expect([await status(url, {}), await status(url, { method: 'DELETE' })]).toEqual([401, 401]);
    expect(await status(url.replace('/up?', '/other?'))).toBe(401);
    await server.admin.rest(`DELETE /keys/${id}`);
    expect(await status(url)).toBe(401);
  });

  it("acts under the profile that it was made under, not the key's first", async () => {
    for (const name of ['first', 'second']) await server.admin.rest(`PUT /profiles/${name}`, WRITER);
    const { key } = await server.admin.rest('POST /keys', { principal: 'twice', profiles: ['first', 'second'] });
    const body = { path: 'up', upload: true, agent_profile: 'second' };
    const { url, method } = await server.admin.rest('POST /file-links', body, { authorization: `Bearer ${key}` });

    expect((await fetch(url, { method, body: 'sent' })).status).toBe(200);

    expect(await get(await server.agent('second', 'twice'), 'up')).toBe('sent');
    expect(await (await server.agent('first', 'twice')).call('files', { action: 'read', path: 'up' })).toMatchObject({
      error: 'file_not_found',
    });
  });

  it('is refused for a file that is not there to download', async () => {
    expect(await files('link', { path: 'missing' })).toMatchObject({ error: 'file_not_found' });
  });
});

it('shows and allows a read-only caller nothing that writes', async () => {
  const reader = await server.agent({ scopes: ['tools:read'] });
  const tool = (await reader.mcp.listTools()).tools.find(({ name }) => name === 'files');

  expect(tool.annotations).toEqual({ readOnlyHint: true, destructiveHint: false, openWorldHint: false });
  expect(JSON.stringify(tool)).not.toMatch(/upload|write|delete|content/);
  expect(await files('link', { path: 'a', upload: true }, reader)).toMatchObject({ fields: [{ field: 'upload' }] });
  expect(await files('write', { path: 'a', content: 'x' }, reader)).toMatchObject({ error: 'invalid_action' });
  expect(await put(reader, 'a', 'x')).toMatchObject({ status: 403 });
  expect(await files('list', {}, reader)).toEqual({ ok: true, files: [] });
});
