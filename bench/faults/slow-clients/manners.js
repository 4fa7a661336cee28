// The ways in which a client can be slow, by how each must end.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { mcp2025, mcp2026, open, rest } from '../inputs/wire.js';
import { onWire } from './client.js';

const MiB = 2 ** 20;
const SLOW_MS = 10_000;
const FOR_EVER_MS = 500_000;

const named = (requests, label, manner) =>
  Object.entries(requests).map(([name, request]) => [`${label} (${name})`, (client) => manner(client, request, name)]);

export function mannersOf({ server }, key, auditor) {
  const everyWay = (line, body, tool, args) => ({
    REST: rest(key, line, body),
    'MCP 2025': mcp2025(key, tool, { ...args, ...body }),
    'MCP 2026': mcp2026(key, tool, { ...args, ...body }),
  });
  const command = (unit, name, ms) =>
    everyWay(`POST /tools/${unit}/${name}`, { params: { ms } }, 'tool_run', { unit, command: name });
  const writes = (path) =>
    everyWay(`PUT /file-text/${path}`, { content: 'x'.repeat(100_000) }, 'files', { action: 'write', path });
  const upload = (path, size) => rest(key, `PUT /files/${path}`, Buffer.alloc(size, 'x'));
  const unfinished = {
    ...writes('unfinished'),
    'small upload': upload('unfinished', 100_000),
    upload: upload('unfinished', MiB),
  };
  const downloads = {
    file: rest(key, 'GET /files/large'),
    export: rest(auditor, 'GET /audit/export'),
    backup: rest(auditor, 'GET /backup'),
  };
  const page = rest(key, 'GET /file-text/large?limit=1000');
  const head = onWire(rest(key, 'GET /tools'));
  const allButTheEnd = (client, request) => client.write(onWire(request).subarray(0, -1000));
  const inARow = (request) => Buffer.concat([request, request, request].map((each) => onWire(each)));

  const { body, headers, ...listen } = mcp2026(key, 'none', {});
  const params = { notifications: { toolsListChanged: true }, _meta: JSON.parse(body).params._meta };
  listen.body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'subscriptions/listen', params });
  listen.headers = { ...headers, 'mcp-method': 'subscriptions/listen' };

  /** Under the 2025 revisions a call outlasts its caller, so there it must end by itself. */
  const waiting = (requestsFor) => ({ ...requestsFor(FOR_EVER_MS), 'MCP 2025': requestsFor(1000)['MCP 2025'] });
  const script = (ms) =>
    everyWay('POST /scripts', { code: `await purser.run('MOCK', 'wait', { ms: ${ms} })` }, 'script_run');
  const during = (ms) => (client, request) => client.write(onWire(request)).then(() => sleep(ms));

  return {
    /** They are served in full. */
    slow: [
      ...named({ ...writes('slow'), upload: upload('slow', MiB) }, 'trickles', async (client, request) => {
        const bytes = onWire({ ...request, headers: { ...request.headers, connection: 'close' } });
        await client.trickle(bytes.subarray(0, 400), 50, SLOW_MS / 100);
        await client.trickle(bytes.subarray(400), 50, SLOW_MS / 100);
        assert.match(Buffer.concat(await client.socket.toArray()).toString(), /^HTTP\/1.1 200 .*"ok":true/s);
      }),
      ...named(downloads, 'reads slowly', async (_, request) => {
        const response = await open(server.url, request);
        const hurryAt = performance.now() + SLOW_MS;
        let size = 0;
        for await (const piece of response) {
          size += piece.length;
          if (performance.now() < hurryAt) await sleep(200);
        }
        assert.ok(response.statusCode === 200 && response.complete && size > 6 * MiB, `It got ${size} bytes.`);
      }),
    ],

    /** The server drops them. */
    stalled: [
      ['says nothing', () => undefined],
      ['stops in the headers', (client) => client.write(head.subarray(0, 50))],
      ['never ends its headers', (client) => void client.trickle(head.subarray(0, -4), head.length, 1500)],
      [
        'has no key, and never ends its body',
        (client) => client.write(onWire(rest('none', 'POST /records', '{'), 1000)),
      ],
      [
        'never ends its body to no route',
        (client) => client.write(onWire({ method: 'POST', path: '/none', body: '{' }, 1000)),
      ],
      ...named(unfinished, 'stops in the body', allButTheEnd),
      ...named(downloads, 'never reads', (client, request) => client.write(onWire(request))),
      [
        'stays after a download',
        (client) => client.write(onWire(rest(key, 'GET /files/small'))).then(() => client.read(1)),
      ],
      ['never reads its replies', (client) => client.write(inARow(page))],
    ],

    /** Each hangs up when it has done this. */
    leaving: [
      ['in the headers', (client) => client.write(head.subarray(0, 50))],
      ...named(unfinished, 'in the body', (client, request) => allButTheEnd(client, request).then(() => sleep(300))),
      [
        'in an upload with a key for retries',
        (client) => {
          const request = upload('unfinished', MiB);
          return allButTheEnd(client, {
            ...request,
            headers: { ...request.headers, 'idempotency-key': randomUUID() },
          }).then(() => sleep(300));
        },
      ],
      ...named(downloads, 'before the download', during(0)),
      ...named({ ...downloads, page }, 'in the download', (client, request) =>
        client.write(onWire(request)).then(() => client.read(200_000)),
      ),
      [
        'with downloads waiting in a row',
        (client) => client.write(inARow(downloads.file)).then(() => client.read(200_000)),
      ],
      ['while it listens', (client) => client.write(onWire(listen)).then(() => client.read(1))],
      ...named(command('PROBE', 'hold', 100), 'in a transaction', during(50)),
      ...named(
        waiting((ms) => command('MOCK', 'wait', ms)),
        'in a call to an API',
        during(500),
      ),
      ...named(waiting(script), 'in a script', during(1000)),
    ],
  };
}
