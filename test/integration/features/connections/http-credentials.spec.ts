import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../../../support/command.js';
import { yamlExample } from '../../../support/docs.js';
import { watchLog } from '../../../support/log.js';
import { useMockApi } from '../../../support/mock-api.js';
import { eventually, useServer } from '../../../support/server.js';

const [api, issuer] = [useMockApi(), useMockApi()];
const folder = folderWith({ billing: 'first secret/+\n', key: 'key-number-one\n' });
const connections = {};
beforeAll(() => {
  const { billing } = yamlExample('docs/admin/credentials.md', 'client_credentials').connections;
  const auth = {
    ...billing.auth,
    token_url: `${issuer.origin}/token`,
    client_secret: `\${file:${join(folder, 'billing')}}`,
  };
  for (const name of ['many', 'revoked', 'expiring', 'in_body', 'denied']) {
    connections[name] = { ...billing, url: api.origin, auth, show_errors: true };
  }
  connections['keyed'] = {
    type: 'http',
    url: api.origin,
    headers: { 'X-Key': `\${file:${join(folder, 'key')}}` },
    secret_fields: { token: 'field-secret' },
  };
  connections['tools'] = { type: 'mcp', url: `${api.origin}/mcp`, auth };
});
const server = useServer({ connections, log: { level: 'silent' } });

let [issued, lifetime] = [0, 3600];
const current = () => `Bearer token-number-${issued}`;
beforeEach(() => {
  lifetime = 3600;
  issuer.answer = () => ({ access_token: `token-number-${++issued}`, token_type: 'Bearer', expires_in: lifetime });
  api.answer = ({ headers }, response) =>
    headers.authorization === current() ? {} : response.writeHead(401).end(`Bad: ${headers.authorization}`);
});
afterEach(() => jest.restoreAllMocks());

async function unitOn(connection, more = {}) {
  const commands = {
    read: { http: { path: '/a', ...more } },
    write: { http: { method: 'POST', path: '/a', json: {} } },
  };
  expect(await server.admin.rest(`PUT /units/${connection}`, { connection, commands })).toMatchObject({ ok: true });
  return (command) => server.admin.rest(`POST /tools/${connection}/${command}`);
}
const atOnce = (count, call) => Promise.all(Array.from({ length: count }, call));

it('fetches one token for 50 calls at once', async () => {
  const run = await unitOn('many');

  expect(await atOnce(50, () => run('read'))).toMatchObject(Array(50).fill({ ok: true }));

  expect(issuer.requests).toMatchObject([
    {
      body: 'grant_type=client_credentials&scope=invoices.read',
      headers: { authorization: `Basic ${btoa('purser:first%20secret%2F%2B')}` },
    },
  ]);
});

it('renews a revoked token once, and repeats only a write that was refused', async () => {
  const run = await unitOn('revoked');
  await run('read');
  issued++;

  expect(await atOnce(10, () => run('write'))).toMatchObject(Array(10).fill({ ok: true }));
  expect(issuer.requests).toHaveLength(2);
  expect(
    api.requests.filter(({ method, headers }) => method === 'POST' && headers.authorization === current()),
  ).toHaveLength(10);

  api.requests = [];
  api.answer = (_, response) => response.writeHead(503).end();
  expect(await run('write')).toMatchObject({ error: 'outcome_unknown' });
  expect(api.requests).toHaveLength(1);
});

it('renews a token before it expires, with a rotated secret', async () => {
  lifetime = 1;
  const run = await unitOn('expiring');
  await run('read');
  writeFileSync(join(folder, 'billing'), 'second-secret');

  await eventually(async () => expect([(await run('read')).ok, issuer.requests.length > 1]).toEqual([true, true]));

  expect(issuer.requests[1].headers.authorization).toBe(`Basic ${btoa('purser:second-secret')}`);
});

it('sends the secret in the body to an issuer that wants it there', async () => {
  const grant = issuer.answer;
  issuer.answer = ({ body }, response) => (body.includes('client_secret=') ? grant() : response.writeHead(401).end());
  expect(await (await unitOn('in_body'))('read')).toMatchObject({ ok: true });
});

it('keeps secrets out of replies, the log and the trail', async () => {
  const logged = [watchLog('error'), watchLog('warn')];
  const run = await unitOn('denied');
  const grant = issuer.answer;
  issuer.answer = ({ body, headers }, response) =>
    response
      .writeHead(400)
      .end(JSON.stringify({ error: 'invalid_client', error_description: body + headers.authorization }));
  const unsent = await run('write');
  issuer.answer = grant;
  api.answer = ({ headers }, response) => response.writeHead(401).end(`Bad: ${headers.authorization}`);
  const refused = await run('write');

  expect(unsent).toMatchObject({ error: 'command_failed' });
  expect(logged[0][0].err.message).toContain('invalid_client');
  expect(refused).toMatchObject({ reason: 'upstream_refused', upstream: 'Bad: Bearer [secret]' });
  expect(api.requests).toHaveLength(2);
  const trail = await (await server.admin.fetch('GET /audit/export')).text();
  const messages = logged.flat().map(({ err }) => err?.stack);
  expect(JSON.stringify([unsent, refused, messages, trail])).not.toMatch(
    /token-number|second-secret|first.{1,3}secret|cHVyc2Vy/,
  );
});

it('reads a header from a file again, and sends a secret field only where a command names it', async () => {
  api.answer = undefined;
  const run = await unitOn('keyed', { secret_fields: { token: 'query' } });
  await run('read');
  writeFileSync(join(folder, 'key'), 'key-number-two');
  await run('write');

  expect(api.requests.map(({ url, headers }) => [url, headers['x-key']])).toEqual([
    ['/a?token=field-secret', 'key-number-one'],
    ['/a', 'key-number-two'],
  ]);
});

it('renews the token of an MCP server', async () => {
  const results = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'pay', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'paid' }] },
  };
  api.answer = ({ headers, body }, response) => {
    if (headers.authorization !== current()) return response.writeHead(401).end();
    const { id, method } = JSON.parse(body || '{}');
    if (id === undefined) return response.writeHead(body ? 202 : 405).end();
    return {
      jsonrpc: '2.0',
      id,
      ...(results[method] ? { result: results[method] } : { error: { code: -32601, message: '' } }),
    };
  };
  await server.admin.rest('PUT /units/TOOLS', { connection: 'tools' });
  await eventually(async () => expect(await server.admin.rest('POST /tools/TOOLS/pay')).toMatchObject({ ok: true }));
  issued++;

  expect(await server.admin.rest('POST /tools/TOOLS/pay')).toMatchObject({ detail: { text: 'paid' } });
  await server.admin.rest('DELETE /units/TOOLS');
});

it('sends a secret field with each page, once, whether or not the link repeats it', async () => {
  const links = { '/a': '/b?page=2', '/b': '/c?token=field-secret' };
  api.answer = ({ url }) => ({ items: [{ id: 1 }], next: links[url.slice(0, 2)] });

  await (
    await unitOn('keyed', { secret_fields: { token: 'query' }, paging: { by: 'link', next: 'next' } })
  )('read');

  expect(api.requests.map(({ url }) => url)).toEqual([
    '/a?token=field-secret',
    '/b?page=2&token=field-secret',
    '/c?token=field-secret',
  ]);
});
