import { createHash, generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { folderWith, serve, SHOP_CONF, storageEnv } from '../support/command.js';
import { Balancer } from './support/balancer.js';
import { eventually, startSeaweed } from './support/seaweed.js';

const MiB = 1024 * 1024;
const ADMIN_KEY = 'an-admin-key-for-three-replicas';
const [WORKERS, ROUNDS] = [4, 4];
/** A page is too large for the database, so each append to the job goes through the bucket. */
const PAGE = 20;
const GOODS = Array.from({ length: WORKERS * ROUNDS * PAGE }, (_, index) => ({
  sku: `sku-${String(index).padStart(4, '0')}`,
  name: `Good ${index} `.padEnd(7000, '.'),
  price: index,
  currency: 'EUR',
}));
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const linesOf = (bytes) =>
  String(bytes)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

let weed, shared, replicas, balancer, receiver, secret, victim, revokedKey;
const acknowledged = [];
const deliveries = [];
const afterRevocation = [];
const start = (env) => serve(['--conf', SHOP_CONF], { ...env, PURSER_DATA_DIR: folderWith() });

/** One of each kind of work. Every call goes to the next replica, and is then sent again to yet another. */
async function round(number) {
  const twice = async (request, body) => {
    const headers = { 'idempotency-key': randomUUID() };
    const reply = await balancer.ok(request, body, headers);
    expect(await balancer.ok(request, body, headers)).toMatchObject(reply);
    return reply;
  };
  const [target, path, content] = [`load:${number}`, `load/${number}`, `Learned in round ${number}.`];
  const bytes = randomBytes(number % 6 === 0 ? 9 * MiB : 300_000);

  const { sr_id } = await twice('POST /records', { content, assign_lane: 'pricing' });
  await balancer.ok(`PUT /targets/${target}`, { recipe_id: 'price.update' });
  const { run_id, revision } = await twice(`POST /runbooks/${target}/runs`, {});
  await twice(`PUT /files/${path}`, bytes);
  await twice('POST /tools/SHOP_GOODS/list', { params: { page: number + 1, page_size: PAGE }, into: 'job' });
  expect(sha256((await balancer.send(`GET /files/${path}`)).bytes)).toBe(sha256(bytes));
  await twice(`POST /runbooks/${target}/runs/${run_id}/ticks`, { item_id: 'gather', expected_revision: revision });
  acknowledged.push({ sr_id, content, target, run_id, path, hash: sha256(bytes) });
}

/** Kills a replica in the middle of a multipart upload and of a webhook's delivery, while the load goes on. */
async function killOne() {
  await eventually(() => expect(acknowledged.length).toBeGreaterThanOrEqual(WORKERS));
  const body = new ReadableStream({ start: (stream) => stream.enqueue(randomBytes(9 * MiB)) });
  const init = { method: 'PUT', headers: { authorization: `Bearer ${ADMIN_KEY}` }, body, duplex: 'half' };
  const cutOff = fetch(`${victim.url}/api/v1/files/cut-off`, init as RequestInit).catch(() => 'broken');
  const known = new Set();
  // The load's own uploads come and go. This one stays.
  await eventually(async () => {
    const ids = (await weed.uploads('')).map(({ UploadId }) => UploadId);
    const stays = ids.some((id) => known.has(id));
    for (const id of ids) known.add(id);
    expect(stays).toBe(true);
  });
  await victim.stop('SIGKILL');
  expect(await cutOff).toBe('broken');
}

/** Gives the replica that sends the first event. Nothing in the API tells which, so a trigger notes it. */
async function addWebhook() {
  const db = new pg.Client(shared.PURSER_DATABASE_URL);
  await db.connect();
  try {
    await db.query(`
      CREATE TABLE public.holder AS SELECT NULL::text AS replica;
      CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN UPDATE public.holder SET replica = current_setting('application_name'); RETURN NULL; END $$;
      CREATE TRIGGER note AFTER INSERT OR UPDATE ON purser.webhook_states
        FOR EACH ROW WHEN (NEW.lease IS NOT NULL) EXECUTE FUNCTION public.note()`);
    const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
    ({ secret } = await balancer.ok('PUT /webhooks/all', { url, since_seq: 0 }));
    await eventually(() => expect(deliveries).toHaveLength(1));
    const { rows } = await db.query('SELECT replica FROM public.holder');
    await db.query('DROP FUNCTION public.note CASCADE');
    return replicas[rows[0].replica];
  } finally {
    await db.end();
  }
}

async function revokeOne() {
  const { id, key } = await balancer.ok('POST /keys', { principal: 'leaver', profiles: ['analyst'] });
  const statusAt = async ({ url }) =>
    (await fetch(`${url}/api/v1/tools`, { headers: { authorization: `Bearer ${key}` } })).status;
  const alive = replicas.filter((replica) => replica !== victim);
  expect(await Promise.all(alive.map(statusAt))).toEqual([200, 200]);
  await balancer.ok(`DELETE /keys/${(revokedKey = id)}`);
  await sleep(1000);
  afterRevocation.push(...(await Promise.all(alive.map(statusAt))));
}

beforeAll(async () => {
  weed = await startSeaweed();
  receiver = createServer(async (request, response) => {
    deliveries.push({ body: await text(request), headers: request.headers });
    // The first delivery stays unanswered, so that its sender dies with the webhook's lease in hand.
    if (deliveries.length > 1) response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  shared = {
    ...(await storageEnv()),
    ...weed.env(),
    PURSER_ADMIN_KEY: ADMIN_KEY,
    PURSER_WEBHOOKS_TIMEOUT_SECONDS: '300',
    PURSER_KEYS_ENCRYPTION: randomBytes(32).toString('hex'),
    PURSER_KEYS_SIGNING: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  replicas = await Promise.all(
    [0, 1, 2].map((n) =>
      start({ ...shared, PURSER_DATABASE_URL: `${shared.PURSER_DATABASE_URL}?application_name=${n}` }),
    ),
  );
  balancer = new Balancer(replicas, ADMIN_KEY);

  victim = await addWebhook();
  await balancer.ok('PUT /files/goods', Buffer.from(GOODS.map((good) => JSON.stringify(good)).join('\n')));
  await balancer.ok('POST /tools/SHOP_GOODS/import', { params: { goods: { file: 'goods' } } });

  const disrupted = killOne().then(revokeOne);
  const worker = async (_, index) => {
    for (let turn = 0; turn < ROUNDS; turn++) {
      // However quick the machine, some of the load comes after the kill.
      if (turn === ROUNDS - 1) await disrupted;
      await round(turn * WORKERS + index);
    }
  };
  await Promise.all([disrupted, ...Array.from({ length: WORKERS }, worker)]);
});
afterAll(async () => {
  await Promise.all((replicas ?? []).map((replica) => replica.stop('SIGKILL')));
  receiver?.close();
  await weed?.stop();
});

describe('three replicas under a mixed load, of which one is killed', () => {
  it('all took calls, and logged no error or warning', () => {
    expect(Math.min(...balancer.answered)).toBeGreaterThan(10);
    expect(balancer.retries).toBeGreaterThan(0);
    for (const replica of replicas) expect(replica.log()).not.toMatch(/"level":"(warn|error)"/);
  });

  it('lose nothing that was acknowledged', async () => {
    expect(acknowledged).toHaveLength(WORKERS * ROUNDS);
    for (const { sr_id, content, target, run_id, path, hash } of acknowledged) {
      expect((await balancer.ok(`GET /records?sr_ids=${sr_id}`)).records).toMatchObject([{ content }]);
      expect((await balancer.ok(`GET /runbooks/${target}/runs`)).last_run).toMatchObject({
        run_id,
        progress: { done: 1 },
      });
      expect(sha256((await balancer.send(`GET /files/${path}`)).bytes)).toBe(hash);
    }
  });

  it('keep nothing of the upload that was cut off', async () => {
    expect((await balancer.send('GET /files/cut-off')).status).toBe(404);
  });

  it("have each page in the job's file once, and in one piece", async () => {
    const rows = linesOf((await balancer.send('GET /files/tables/job.goods.jsonl')).bytes);
    const pages = Array.from({ length: rows.length / PAGE }, (_, page) => rows.slice(page * PAGE, (page + 1) * PAGE));

    expect(pages.sort(([a], [b]) => a.price - b.price).flat()).toEqual(GOODS);
  });

  it('refuse a key a second after its revocation', () => {
    expect(afterRevocation).toEqual([401, 401]);
  });

  it('write one event for each change, in a chain that verifies', async () => {
    const events = linesOf((await balancer.send('GET /audit/export')).bytes);
    const count = (type) => events.filter((event) => event.type === type && event.outcome === 'ok').length;

    // The goods were uploaded and imported besides.
    expect(['record_created', 'run_started', 'run_ticked', 'file_written', 'tool_run'].map(count)).toEqual(
      [0, 0, 0, 1, 1].map((more) => WORKERS * ROUNDS + more),
    );
    expect(JSON.stringify(events.find(({ type }) => type === 'key_revoked'))).toContain(revokedKey);
    expect(await balancer.ok('GET /audit/verify')).toMatchObject({ valid: true, events: events.length });
  });

  it('deliver every event to the webhook, in order', async () => {
    const ids = linesOf((await balancer.send('GET /audit/export')).bytes).map(({ event_id }) => event_id);
    await eventually(() => expect(deliveries.at(-1)?.headers['webhook-id']).toBe(ids.at(-1)));

    const sent = deliveries.map(
      ({ body, headers }) => (new Webhook(secret).verify(body, headers) as any).data.event_id,
    );
    // What the killed replica had sent but not yet noted comes again.
    expect(sent).toEqual([ids[0], ...ids]);
  });

  it('honour a link that another replica signed', async () => {
    const { path, hash } = acknowledged[0];
    const { pathname, search } = new URL((await balancer.ok('POST /file-links', { path })).url);

    for (const { url } of replicas.filter((replica) => replica !== victim)) {
      expect(sha256(Buffer.from(await (await fetch(url + pathname + search)).arrayBuffer()))).toBe(hash);
    }
  });

  it('are joined by one with other keys, which says so and serves', async () => {
    const stranger = await start({ ...shared, PURSER_KEYS_ENCRYPTION: 'x'.repeat(32), PURSER_KEYS_SIGNING: '' });

    await eventually(() => expect(stranger.log()).toContain("signing key is not the installation's"));
    expect(stranger.log()).toContain("encryption key is not the installation's");
    expect((await fetch(`${stranger.url}/readyz`)).status).toBe(200);
    expect(await stranger.stop()).toBe(0);
  });
});
