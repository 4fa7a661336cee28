import { createHash } from 'node:crypto';
import { Injectable, Module } from '@nestjs/common';
import { IsInt, IsOptional, IsString } from 'class-validator';
import { Command, CommandRefusal, Rows, Unit } from 'purser';
import { Schema } from '../../../../src/core/schema/index.js';
import { OutcomeUnknown } from '../../../../src/features/tools/registry/command-api.js';
import { sql, useServer } from '../../../support/server.js';
import { run as command } from '../tools/support.js';
import { atOnce, failure, newTarget, outcomesOf } from './support.js';

class Params {
  @IsString() site: string;
  @IsOptional() @IsString() label?: string;
  @IsOptional() @IsInt() copies?: number;
}

class Changes {
  @IsOptional() @Schema({ nullable: true }) @IsString() owner?: string;
  @IsOptional() @Rows(() => Params) sites?;
}

let calls = [];
let fault;
let meanwhile;

@Injectable()
@Unit({ name: 'DB', summary: 'Databases.' })
class Db {
  @Command({ summary: 'Dumps.', effect: 'read' })
  async dump(params: Params) {
    await meanwhile?.();
    return { tables: { parts: [{ ...params }] } };
  }

  @Command({ summary: 'Changes.', effect: 'overwrite' })
  set(changes: Changes) {
    return { detail: { given: Object.keys(changes).filter((name) => changes[name] !== undefined) } };
  }

  @Command({ summary: 'Restores.', effect: 'destructive' })
  restore(params: Params) {
    if (fault) throw fault;
    calls.push({ ...params });
    return {};
  }

  @Command({ summary: 'Restores elsewhere.', effect: 'destructive', external: true })
  push(params: Params) {
    return this.restore(params);
  }
}

@Module({ providers: [Db] })
class DbPlugin {}

const server = useServer({ plugins: [DbPlugin] });
const INPUTS = { ticket: { type: 'string', required: true }, copies: { type: 'integer', max: 3 } };
const required = (reason) => failure('run_required', { reason });
beforeEach(() => void ([calls, fault, meanwhile] = [[], undefined, undefined]));

async function started(name = 'DB.restore', inputs: object = { ticket: 'T-1', copies: 2 }) {
  const params = { site: '{id}', label: 'for {inputs.ticket}', copies: '{inputs.copies}' };
  const checklist = [
    { id: 'dump', text: 'Dump', command: 'DB.dump', params: { site: '{id}' } },
    { id: 'restore', text: 'Restore', command: name, params, after: ['dump'] },
  ];
  const site = await newTarget(server, { inputs: INPUTS, checklist });
  const grants = { commands: ['DB.dump'], run_commands: [name], targets: [site.target] };
  const agent = await server.agent({ scopes: ['tools:write', 'runbooks:run'], ...grants });
  const run = await agent.call('runbook', { action: 'start', target: site.target, inputs });
  const dump = () => command(agent, 'DB.dump', undefined, { run_id: run.run_id, item_id: 'dump' });
  const restore = (params?, more = {}) =>
    command(agent, name, params, { run_id: run.run_id, item_id: 'restore', ...more });
  const now = async () => (await site.call('last_run')).last_run;
  return { ...site, id: site.target.slice(5), agent, run, dump, restore, now };
}

describe.each(['DB.restore', 'DB.push'])('%s, granted only inside a run', (name) => {
  it("runs as its step, after the one before, with the run's values, and once", async () => {
    const site = await started(name);
    expect(await command(site.agent, name, { site: site.id })).toEqual(required('no_run'));
    expect(await site.restore()).toEqual(failure('step_out_of_order', { item_ids: ['dump'] }));
    expect(await site.restore({}, { item_id: 'dump' })).toEqual(required('other_step'));
    const dumped = await site.dump();
    expect(await site.restore({ site: 'other' })).toMatchObject(required('other_params'));
    expect(await site.restore({ SITE: 'other' })).toMatchObject(required('other_params'));

    const replies = await atOnce(() => site.restore());

    expect(outcomesOf(replies)).toEqual(['ok', ...Array(7).fill('run_required')]);
    expect(calls).toEqual([{ site: site.id, label: 'for T-1', copies: 2 }]);
    const { call_id, run } = replies.find(({ ok }) => ok);
    expect(await site.now()).toMatchObject({
      revision: run.revision,
      progress: { done: 2 },
      evidence: [
        { value: dumped.call_id, tables: { parts: { rows: 1 } } },
        { value: call_id, command: name },
      ],
    });
    await site.work(run, 'tick', { item_id: 'restore', done: false });
    expect(await site.restore()).toEqual({ ...required('step_used'), call_id });
  });

  it('does not count a call that surely had no effect, and replays one that had', async () => {
    const site = await started(name);
    await site.dump();
    fault = new CommandRefusal('busy');
    expect(await site.restore()).toMatchObject(failure('command_refused'));
    fault = undefined;

    const first = await site.restore({}, { idempotency_key: 'k' });
    await site.work(first.run, 'finish', { outcome: 'completed' });

    expect(await site.restore({}, { idempotency_key: 'k' })).toMatchObject({ ok: true, call_id: first.call_id });
    expect(await site.restore()).toEqual(required('run_closed'));
    expect(calls).toHaveLength(1);
  });
});

describe('a reading step', () => {
  const ticksOf = async ({ run }) =>
    (await server.admin.rest(`GET /audit/trace?run_id=${run.run_id}`)).events.filter(
      ({ type }) => type === 'run_ticked',
    );

  it('gets revisions of its own, among steps of the same run and of others', async () => {
    const sites = [await started(), await started(), await started()];
    const times = [1, 4, 1];

    const replies = await Promise.all(
      sites.map((site, index) => Promise.all(Array.from({ length: times[index] }, site.dump))),
    );

    for (const [index, site] of sites.entries()) {
      const inOrder = replies[index].sort((a, b) => a.run.revision - b.run.revision);
      expect(inOrder.map(({ run }) => run.revision)).toEqual(['3', '5', '7', '9'].slice(0, times[index]));
      expect((await site.now()).evidence.map(({ value }) => value)).toEqual(inOrder.map(({ call_id }) => call_id));
      expect(await ticksOf(site)).toHaveLength(times[index]);
    }
  });

  it('is ticked once, and its rows stored once, if the run changes while it runs', async () => {
    const site = await started();
    meanwhile = () => site.work(site.run, 'tick', { item_id: 'dump', done: false });

    const step = { run_id: site.run.run_id, item_id: 'dump', into: 'job', idempotency_key: 'k' };
    const reply = await command(site.agent, 'DB.dump', undefined, step);

    expect(reply).toMatchObject({ ok: true, run: { revision: '4' }, tables: { parts: { job_rows: 1 } } });
    expect(await site.now()).toMatchObject({ revision: '4', progress: { done: 1 } });
    expect(await command(site.agent, 'DB.dump', undefined, step)).toMatchObject({ run: { revision: '4' } });
  });

  it('keeps its result, and leaves the run alone, if that is finished while it runs', async () => {
    const site = await started();
    meanwhile = () => site.work(site.run, 'finish', { outcome: 'abandoned' });

    expect(await site.dump()).toMatchObject({ run: { revision: '2', ticked: false }, tables: { parts: { rows: 1 } } });
    expect(await site.now()).toMatchObject({ revision: '2', progress: { done: 0 } });
    expect(await ticksOf(site)).toEqual([]);
  });
});

it('counts an external call whose outcome is unknown', async () => {
  const site = await started('DB.push');
  await site.dump();
  fault = new OutcomeUnknown();
  const first = await site.restore();
  fault = undefined;

  expect([first.ok, await site.restore()]).toMatchObject([false, required('step_used')]);
});

it('refuses the run of a target that is not granted, or is gone', async () => {
  const [mine, other] = [await started(), await started()];
  await Promise.all([mine.dump(), other.dump()]);
  expect(await mine.restore({}, { run_id: other.run.run_id })).toEqual(required('unknown_run'));

  await server.admin.rest(`DELETE /targets/${mine.target}`);
  await mine.create();

  expect([await mine.restore(), await mine.dump()]).toEqual([required('unknown_run'), failure('target_not_found')]);
});

it('keeps an input as text, and pins one that was left out to nothing', async () => {
  const site = await started('DB.restore', { ticket: '{id} {"file":"x"} $&' });
  await site.dump();

  expect(await site.restore({ copies: 3 })).toMatchObject(required('other_params'));
  expect(await site.restore()).toMatchObject({ ok: true });
  expect(calls).toEqual([{ site: site.id, label: 'for {id} {"file":"x"} $&' }]);
});

it('sends no null for an input that was left out, also where the command would take one', async () => {
  const checklist = [{ id: 'set', text: 'Set', command: 'DB.set', params: { owner: '{inputs.owner}' } }];
  const site = await newTarget(server, { inputs: { owner: { type: 'string' } }, checklist });
  const { run_id } = await site.call('start');
  const set = (params?) => command(server.admin, 'DB.set', params, { run_id, item_id: 'set' });

  expect(await set({ owner: null })).toMatchObject({ fields: [{ rule: 'pinned' }] });
  expect((await set()).detail).toEqual({ given: [] });
});

it('holds a file that is pinned by its hash to the rows that it has as it is', async () => {
  const body = 'site,label\na,b\n';
  const sha256 = createHash('sha256').update(body).digest('hex');
  await server.admin.fetch('PUT /files/sites.csv', { body });
  const checklist = [{ id: 'set', text: 'Set', command: 'DB.set', params: { sites: { sha256 } } }];
  const { run_id } = await (await newTarget(server, { checklist })).call('start');
  const set = (more) =>
    command(server.admin, 'DB.set', { sites: { file: 'sites.csv', ...more } }, { run_id, item_id: 'set' });

  expect(await set({ rename: { site: 'label', label: 'site' } })).toMatchObject({ fields: [{ rule: 'pinned' }] });
  expect(await set({})).toMatchObject({ ok: true });
});

it("refuses other inputs for the day's run", async () => {
  const site = await newTarget(server, { inputs: INPUTS, run_policy: 'once_per_calendar_day' });
  const start = (ticket) => site.call('start', { inputs: { ticket } });
  await start('T-1');

  expect(await start('T-2')).toMatchObject({ fields: [{ field: 'inputs', rule: 'immutable' }] });
  expect(await start('T-1')).toMatchObject({ created: false });
});

it('names in the receipt a call that left no tick', async () => {
  const site = await started('DB.push');
  await site.dump();
  fault = new OutcomeUnknown();
  const { call_id } = await site.restore();
  await site.work(await site.now(), 'finish', { outcome: 'abandoned' });

  expect((await site.agent.rest(`GET /runs/${site.run.run_id}/receipt`)).calls).toMatchObject([
    { command: 'DB.dump', outcome: 'ok' },
    { call_id, item_id: 'restore', command: 'DB.push', outcome: 'unknown' },
  ]);
});

it('names in the receipt no approver whom a stricter rule has set aside', async () => {
  const site = await started();
  const grants = { scopes: ['tools:write', 'runbooks:run'], commands: ['DB.*'], targets: [site.target] };
  const ask = (independent) =>
    server.admin.rest('PUT /profiles/asking', {
      ...grants,
      rules: [{ name: 'ask', commands: ['DB.dump'], when: 'true', then: 'ask', independent }],
    });
  const approveAs = async (name) =>
    (await server.agent({ scopes: ['approvals:decide'], approves: ['*'] }, name)).rest(
      `POST /approvals/${approval_id}/approve`,
    );
  await ask(false);
  const agent = await server.agent('asking');
  const dump = (more = {}) =>
    command(agent, 'DB.dump', undefined, { run_id: site.run.run_id, item_id: 'dump', ...more });
  const { approval_id } = await dump();
  await sql(server, "UPDATE approvals SET person = 'owner' WHERE id = $1", [approval_id]);
  expect(await approveAs('owner')).toMatchObject({ state: 'approved' });

  await ask(true);
  expect(await dump({ approval_id })).toMatchObject({ error: 'approval_required' });
  await approveAs('colleague');
  await site.work((await dump({ approval_id })).run, 'finish', { outcome: 'abandoned' });

  expect((await agent.rest(`GET /runs/${site.run.run_id}/receipt`)).calls).toMatchObject([
    { approvers: ['colleague'] },
  ]);
  expect(
    await server.admin.rest('POST /profiles/asking/explain', { unit: 'DB', command: 'dump', params: { site: 'a' } }),
  ).toMatchObject({ decision: 'ask', independent: true });
});

it('validates inputs, and gives a retry those of the run that it repeats', async () => {
  const site = await started();
  const problems = async (inputs) =>
    (await site.call('start', { inputs })).fields.map(({ field, rule }) => `${field} ${rule}`);

  expect(await problems({ copies: 4, tiket: 'T' })).toEqual(
    expect.arrayContaining(['inputs.ticket required', 'inputs.copies max', 'inputs.tiket unknown_field']),
  );
  expect(await problems({ ticket: 'x'.repeat(10_000) })).toEqual(['inputs max']);
  await site.work(site.run, 'finish', { outcome: 'failed' });
  expect(await site.call('start', { retry_of: site.run.run_id })).toMatchObject({
    inputs: { ticket: 'T-1', copies: 2 },
  });
  const plain = await newTarget(server);
  expect((await plain.call('start', { inputs: { a: 1 } })).fields).toMatchObject([{ rule: 'unknown_field' }]);
});

it('holds ticks by hand to the order, and takes no proof from before the earlier step', async () => {
  const site = await started();
  const restore = () => command(server.admin, 'DB.restore', { site: site.id, label: 'for T-1', copies: 2 });
  const tick = async (item_id, { call_id }) => site.work(await site.now(), 'tick', { item_id, call_id });
  const early = await restore();
  expect(await tick('restore', early)).toEqual(failure('step_out_of_order', { item_ids: ['dump'] }));

  const [dumped, late] = [await command(server.admin, 'DB.dump', { site: site.id }), await restore()];
  await tick('dump', dumped);

  expect(await tick('restore', early)).toMatchObject(failure('proof_required', { reason: 'before_steps' }));
  expect(await tick('restore', late)).toMatchObject({ progress: { done: 2 } });
  expect(await site.restore()).toMatchObject(required('step_used'));
});

it("lets no target's own runbook weaken the order", async () => {
  const [ask, act] = [
    { id: 'ask', text: 'Ask' },
    { id: 'act', text: 'Act' },
  ];
  const site = await newTarget(server, { checklist: [ask, act] });
  await site.edit('set', { checklist: [act] });
  await site.putRecipe({ checklist: [ask, { ...act, after: ['ask'] }] });

  for (const checklist of [
    [ask, act],
    [{ ...act, after: ['ask'] }],
    [
      { ...ask, after: ['act'] },
      { ...act, after: ['ask'] },
    ],
  ])
    expect(await site.edit('set', { checklist })).toMatchObject(failure('step_locked'));
  expect(await site.edit('remove_item', { item_id: 'ask' })).toMatchObject(failure('step_locked'));
  expect(await site.work(await site.call('start'), 'tick', { item_id: 'act' })).toMatchObject(
    failure('step_out_of_order'),
  );
});

const pinned = (value) => [{ text: 'A', command: 'DB.dump', params: { site: value } }];
it.each([
  [{ checklist: [{ id: 'a', text: 'A', after: ['b'] }] }, 'checklist.0.after.0', 'enum'],
  [
    {
      checklist: [
        { id: 'a', text: 'A', after: ['b'] },
        { id: 'b', text: 'B', after: ['a'] },
      ],
    },
    'checklist.0.after',
    'cycle',
  ],
  [{ checklist: pinned('{inputs.tiket}'), inputs: INPUTS }, 'checklist.0.params', 'undeclared_input'],
  [{ checklist: pinned('x{inputs.copies}'), inputs: INPUTS }, 'checklist.0.params', 'input_in_text'],
  [{ inputs: { pin: { type: 'string', secret: true } } }, 'inputs.pin.secret', 'not_applicable'],
  [{ inputs: { n: { type: 'integer', default: 'many' } } }, 'inputs.n.default', 'type'],
  [{ topic: ' \u200b' }, 'topic', 'blank'],
  [{ checklist: [{ text: '  ' }] }, 'checklist.0.text', 'blank'],
])('refuses the recipe %j', async (changes, field, rule) => {
  expect((await (await newTarget(server)).putRecipe(changes)).fields).toMatchObject([{ field, rule }]);
});
