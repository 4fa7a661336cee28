// Reads back, through the API, all that a load left behind. Each change is a `fact` and the `event` that it must have.
import assert from 'node:assert/strict';
import { succeeded } from '../../support/purser.js';
import { GOODS_AN_IMPORT, sha256, STOCK, TARGET } from './errands.js';

export async function changesIn(server) {
  const changes = [];
  for (const kind of [records, runs, imports, files]) for await (const change of kind(server)) changes.push(change);
  return changes;
}

/** An event of the trail, in the same words. Undefined if it is of no change that a load makes. */
export function describeEvent({ type, outcome, subject, data }) {
  if (outcome !== 'ok') return undefined;
  return {
    record_created: () => `version ${data.version_id}`,
    record_updated: () => `version ${data.version_id}`,
    run_started: () => `run ${subject.run_id} started`,
    run_ticked: () => `run ${subject.run_id} ticked ${data.item_id}`,
    run_evidence_added: () => `run ${subject.run_id} evidence ${data.value}`,
    run_finished: () => `run ${subject.run_id} finished`,
    file_written: () => `file ${data.path} ${data.sha256}`,
    tool_run() {
      if (data.into) return `append ${data.into} ${data.tables.goods.sha256}`;
      return data.params.goods?.file && `import ${data.params.goods.file}`;
    },
  }[type]?.();
}

export async function download({ url, key }, path) {
  const response = await fetch(`${url}/api/v1/${path}`, { headers: { authorization: `Bearer ${key}` } });
  assert.equal(response.status, 200, `${path} cannot be read.`);
  return Buffer.from(await response.arrayBuffer());
}

export const linesOf = (bytes) => bytes.toString().split(/(?<=\n)/);

async function* records(server) {
  for await (const { sr_id, content } of all(server, 'records', 'e_read', { action: 'match', match: ['load:yes'] })) {
    const { versions } = succeeded(await server.call('e_audit', { action: 'history', sr_id }));
    assert.equal(content, versions[0]?.content, `${sr_id} does not show its last version.`);
    for (const version of versions) yield { fact: `record ${version.content}`, event: `version ${version.version_id}` };
  }
}

async function* runs(server) {
  const lastRun = { action: 'last_run', target: TARGET };
  for await (const { run_id } of all(server, 'runs', 'runbook', { ...lastRun, since: '2000-01-01' })) {
    const run = succeeded(await server.call('runbook', { ...lastRun, run_id })).last_run;
    const changes = [
      ...run.ticks.map(({ item_id }) => `ticked ${item_id}`),
      ...run.evidence.map(({ value }) => `evidence ${value}`),
      ...(run.open ? [] : ['finished']),
    ];
    assert.equal(Number(run.revision), 1 + changes.length, `The revision of ${run_id} does not count its changes.`);
    yield { fact: 'run started', event: `run ${run_id} started` };
    for (const change of changes) yield same(`run ${run_id} ${change}`);
  }
}

async function* imports(server) {
  const { tables } = succeeded(await server.call('tool_run', { unit: 'SHOP_GOODS', command: 'export' }));
  const counts = new Map();
  for (const line of linesOf(await download(server, `refs/${tables.goods.ref}`)).slice(STOCK.length)) {
    const [name] = JSON.parse(line).sku.split('-');
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  for (const [name, count] of counts) {
    assert.equal(count, GOODS_AN_IMPORT, `The shop has a part of the import ${name}.`);
    yield same(`import goods/${name}`);
  }
}

async function* files(server) {
  for await (const { path } of all(server, 'files', 'files', { action: 'list' })) {
    const bytes = await download(server, `files/${path}`);
    const [, job] = /^tables\/(job\d+)\./.exec(path) ?? [];
    if (job) yield* appends(job, bytes);
    else if (!path.startsWith('tables/')) yield same(`file ${path} ${sha256(bytes)}`);
  }
}

/** Each call's rows start with the first good. A part of a call has a count that nobody sent, and a hash with no event. */
function* appends(job, bytes) {
  for (const rows of bytes.toString().split(new RegExp(`(?=\\{"sku":"${STOCK[0].sku}")`))) {
    yield { fact: `append ${job} ${linesOf(rows).length} rows`, event: `append ${job} ${sha256(rows)}` };
  }
}

async function* all(server, field, tool, args) {
  let cursor;
  do {
    const page = succeeded(await server.call(tool, { ...args, cursor }));
    yield* page[field];
    cursor = page.next_cursor;
  } while (cursor);
}

function same(fact) {
  return { fact, event: fact };
}
