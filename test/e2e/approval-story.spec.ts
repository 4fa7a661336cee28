import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { TestAgent } from '../../src/testing/test-agent.js';
import { folderWith, purser, serve, SHOP_CONF, storageEnv } from '../support/command.js';
import { eventually } from '../support/server.js';

const TARGET = 'queue:price-update';
const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const GOODS = [
  { sku: 'kettle', name: 'Kettle', price: 30, currency: 'EUR' },
  { sku: 'teapot', name: 'Teapot', price: 20, currency: 'EUR' },
];
const REPRICED = GOODS.map((good) => ({ ...good, price: good.price + 2 }));

const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const rowsIn = (lines) =>
  lines
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const work = (agent, { run_id, revision }, action, args) =>
  agent.call('runbook', { action, target: TARGET, run_id, expected_revision: revision, ...args });

const deliveries = [];
const receiver = createServer(async (request, response) => {
  deliveries.push({ headers: request.headers, body: await text(request) });
  response.end();
});

// Each part of the story knows only its own key, and what the server tells it.
let server, admin, agentKey, announced, exported, verify;
const goodsInShop = async () => (await admin.rest('POST /tools/SHOP_GOODS/export')).tables.goods.head;

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  server = await serve(['--conf', SHOP_CONF], await storageEnv());
  admin = await TestAgent.connect(server.url, server.key);
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
  expect([
    await admin.rest('POST /tools/SHOP_GOODS/import', { params: { goods: GOODS } }),
    await admin.rest('PUT /webhooks/approvals', { url, secret: SECRET, types: ['approval_requested'] }),
  ]).toMatchObject([{ ok: true }, { ok: true }]);
  agentKey = (await admin.agent('pricing', 'pricing-bot')).key;
});
afterAll(() => {
  receiver.close().closeAllConnections();
});

it('an agent starts the run and asks to import', async () => {
  const agent = await TestAgent.connect(server.url, agentKey);
  const started = await agent.call('runbook', { action: 'start', target: TARGET });
  const { tables } = await agent.call('tool_run', { unit: 'SHOP_GOODS', command: 'list', into: 'repricing' });
  const run = await work(agent, started, 'tick', { item_id: 'gather' });
  const content = jsonl(tables.goods.head.map((good) => ({ ...good, price: good.price + 2 })));
  await agent.call('files', { action: 'write', path: 'repriced.jsonl', content });

  const params = { goods: { file: 'repriced.jsonl' } };
  const asked = await agent.call('tool_run', { unit: 'SHOP_GOODS', command: 'import', params });

  expect(asked).toMatchObject({ ok: false, error: 'approval_required', approval_id: expect.any(String) });
  expect(await goodsInShop()).toEqual(GOODS);
  expect(await work(agent, run, 'tick', { item_id: 'import' })).toMatchObject({ error: 'proof_required' });
  expect(await work(agent, run, 'finish', { outcome: 'completed' })).toMatchObject({ item_ids: ['import'] });
  await agent.mcp.close();
});

it('a webhook announces the request', async () => {
  await eventually(() => expect(deliveries).toHaveLength(1));

  announced = new Webhook(SECRET).verify(deliveries[0].body, deliveries[0].headers);

  expect(announced).toMatchObject({
    type: 'approval_requested',
    data: { actor: { principal: 'pricing-bot' }, subject: { unit: 'SHOP_GOODS', command: 'import' } },
  });
});

it('a person reads the rows and approves', async () => {
  const person = await admin.agent('approver', 'shop-manager');
  const path = `/approvals/${announced.data.subject.approval_id}`;

  const request = await person.rest(`GET ${path}`);
  const rows = await (await person.fetch(`GET ${request.inputs[0].download}`)).text();

  expect(request).toMatchObject({ state: 'pending', principal: 'pricing-bot', inputs: [{ rows: 2 }] });
  expect(rowsIn(rows)).toEqual(REPRICED);
  expect(await person.rest(`POST ${path}/approve`)).toMatchObject({ ok: true, state: 'approved' });
});

it('the agent, with no memory, finds the approval, imports, ticks the step and finishes', async () => {
  const agent = await TestAgent.connect(server.url, agentKey);
  const { approvals } = await agent.call('tool_list');
  expect(approvals).toMatchObject([{ state: 'approved' }]);
  const [{ unit, command, params, approval_id }] = approvals;

  const { call_id } = await agent.call('tool_run', { unit, command, params, approval_id });
  const { last_run } = await agent.call('runbook', { action: 'last_run', target: TARGET });
  const step = last_run.checklist.find((candidate) => candidate.command === `${unit}.${command}`);
  const ticked = await work(agent, last_run, 'tick', { item_id: step.id, call_id });

  expect(await work(agent, ticked, 'finish', { outcome: 'completed' })).toMatchObject({
    outcome: 'completed',
    evidence: [{ item_id: 'import', kind: 'call', value: call_id, command: 'SHOP_GOODS.import' }],
  });
  expect(await goodsInShop()).toEqual(REPRICED);
});

it('an auditor with only audit:all exports the trail, and verifies it with the server stopped', async () => {
  const auditor = await admin.agent('auditor');
  const signed = await auditor.rest('GET /audit/checkpoint');
  exported = await (await auditor.fetch('GET /audit/export')).text();
  await server.stop();
  verify = (trail) => {
    const folder = folderWith({ trail, checkpoint: JSON.stringify(signed), key: signed.public_key });
    const at = (name) => join(folder, name);
    return purser(['audit', 'verify', at('trail'), '--checkpoint', at('checkpoint'), '--public-key', at('key')]);
  };

  expect(await verify(exported)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('agrees with the checkpoint'),
  });
});

it('the export ties the request, the person, the call and the step together, and cannot be reworded', async () => {
  const events = rowsIn(exported);
  const { approval_id } = announced.data.subject;
  const granted = events.find(({ type }) => type === 'approval_granted');
  const ticked = events.find(({ type, data }) => type === 'run_ticked' && data.checked);
  const call = events.find(({ type, subject }) => type === 'tool_run' && subject.call_id === ticked.data.call_id);

  expect(granted).toMatchObject({ actor: { principal: 'shop-manager' }, subject: { approval_id } });
  expect(call).toMatchObject({ outcome: 'ok', data: { params: announced.data.data.params } });
  expect(JSON.stringify(call)).toContain('shop-manager');
  expect(granted.seq).toBeLessThan(call.seq);

  granted.actor.principal = 'someone-else';
  expect(await verify(jsonl(events))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`first bad seq ${granted.seq} `),
  });
});
