// What the agents of a load do. Each write states a fact that must be stored afterwards, in the words of holdings.js.
import { createHash, randomBytes } from 'node:crypto';
import { succeeded } from '../../support/purser.js';

export const TARGET = 'queue:faults';
export const GOODS_AN_IMPORT = 5;
/** The goods that jobs gather. They sort before all that is imported later, so a page of them never changes. */
export const STOCK = Array.from({ length: 200 }, (_, index) => good(`a${1000 + index}`, 'A long name. '.repeat(70)));
const STEPS = ['first', 'second'];
const CALLS_A_JOB = 20;
/** Files and tables of up to 128 KiB go into the database, and larger ones into the file store. */
const [SMALL_FILE, LARGE_FILE, SMALL_PAGE, LARGE_PAGE] = [120_000, 200_000, 5, 170];

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export async function prepare(server) {
  const checklist = STEPS.map((id) => ({ id, text: id }));
  succeeded(await server.rest('PUT /recipes/faults', { topic: 'Faults', checklist }));
  succeeded(await server.rest(`PUT /targets/${TARGET}`, { recipe_id: 'faults' }));
  succeeded(await server.call('tool_run', { unit: 'SHOP_GOODS', command: 'import', params: { goods: STOCK } }));
}

/** `write` and `read` give the reply, or end the errand. `serial` counts the errands of one kind. */
export const ERRANDS = {
  async record({ write, serial }) {
    const content = `Delivery ${serial} is late.`;
    const { sr_id } = await write(
      `record ${content}`,
      tool('e_write', { action: 'ingest', content, properties: ['load:yes'] }),
    );
    for (const content of [`Delivery ${serial} is on its way.`, `Delivery ${serial} has come.`]) {
      await write(`record ${content}`, tool('e_write', { action: 'update', sr_id, content }));
    }
  },

  async run({ write, serial }) {
    let run = await write('run started', tool('runbook', { action: 'start', target: TARGET }));
    const change = async (fact, args) => {
      const { run_id, revision } = run;
      run = await write(
        `run ${run_id} ${fact}`,
        tool('runbook', { ...args, target: TARGET, run_id, expected_revision: revision }),
      );
    };
    for (const item_id of STEPS) await change(`ticked ${item_id}`, { action: 'tick', item_id });
    await change(`evidence ${serial}`, { action: 'evidence', kind: 'count', value: String(serial) });
    await change('finished', { action: 'finish', outcome: 'completed' });
  },

  async import({ write, serial }) {
    const goods = Array.from({ length: GOODS_AN_IMPORT }, (_, index) => good(`g${serial}-${index}`, 'A kettle'));
    const file = `goods/g${serial}`;
    await upload(write, file, goods.map((row) => `${JSON.stringify(row)}\n`).join(''));
    await write(`import ${file}`, shop('import', { params: { goods: { file } } }));
  },

  /** All agents append to the same job, each call with a number of rows of its own. */
  async append({ write, serial, large }) {
    const into = `job${Math.floor(serial / CALLS_A_JOB)}`;
    const page_size = (large ? LARGE_PAGE : SMALL_PAGE) + (serial % CALLS_A_JOB);
    await write(`append ${into} ${page_size} rows`, shop('list', { params: { page_size }, into }));
  },

  upload: ({ write, serial, large }) =>
    upload(write, `uploads/${serial}`, randomBytes(large ? LARGE_FILE : SMALL_FILE)),

  async look({ read, serial }) {
    await read(tool('e_read', { action: 'find', query: `Has delivery ${serial} come?` }));
    await read(tool('runbook', { action: 'get', target: TARGET }));
  },
};

function tool(name, args) {
  return (server, idempotency_key) => server.call(name, { ...args, idempotency_key });
}

function shop(command, args) {
  return tool('tool_run', { unit: 'SHOP_GOODS', command, ...args });
}

function upload(write, path, body) {
  return write(`file ${path} ${sha256(body)}`, async ({ url, key }, idempotencyKey) => {
    const headers = { authorization: `Bearer ${key}`, ...(idempotencyKey && { 'idempotency-key': idempotencyKey }) };
    return (await fetch(`${url}/api/v1/files/${path}`, { method: 'PUT', headers, body })).json();
  });
}

function good(sku, name) {
  return { sku, name, price: 30, currency: 'EUR' };
}
