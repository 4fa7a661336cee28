import { confine, generate } from './generate.js';
import { mangleBytes, mangleValue } from './mangle.js';
import { Memory } from './memory.js';
import { AWKWARD_TEXT, WORDS } from './odd-values.js';
import { publishedOperations } from './operations.js';
import { Tally } from './tally.js';

const AT_ONCE = 4;
const ROUND = 1000;
/** How often an operation is chosen, where the rest have 1. Those that read all there is would take all the time. */
const WEIGHTS = {
  tool_run: 8,
  runbook_get: 3,
  targets_put: 3,
  targets_delete: 0.3,
  units_put: 3,
  conf_apply: 3,
  script_run: 0.3,
  backup: 0.01,
  audit_verify: 0.01,
  audit_export: 0.01,
};
/** A damaged byte in these could turn the mock's address into another. */
const NAMES_A_PLACE = /^(conf|peers|webhooks|units)_/;

export async function fuzzCalls({ stage, dice, findings }, count) {
  const operations = await publishedOperations(stage);
  const { kinds } = await stage.admin('GET /conf/kinds');
  const memory = new Memory(dice);
  const tally = new Tally(operations);
  let callers, commands;

  function pickOperation() {
    const operation = dice.pick(operations);
    return dice.chance((WEIGHTS[operation.id] ?? 1) / WEIGHTS.tool_run) ? operation : pickOperation();
  }

  /** Some arguments are any object to their own schema, and have one that is published elsewhere. */
  function argumentsOf(operation) {
    const recall = memory.recallFor(operation, [...(operation.schema.required ?? [])]);
    const make = (schema) => generate(dice, schema, recall);
    const args = make(operation.schema);
    if (dice.chance(0.05)) args.idempotency_key = dice.pick(WORDS) + dice.below(50);
    if (operation.id === 'tool_run') {
      const { unit, command, params, takes_files } = dice.pick(commands);
      const { files, approval_id, ...others } = args;
      const rare = {
        files: takes_files || dice.chance(0.05) ? files : undefined,
        approval_id: dice.chance(0.3) ? approval_id : undefined,
      };
      return { ...others, ...rare, unit, command, params: make(params) };
    }
    for (const entry of args.entries ?? []) {
      const { plural, schema } = dice.pick(kinds);
      Object.assign(entry, {
        kind: plural,
        name: (plural === 'targets' ? 'site:' : '') + dice.pick(WORDS),
        spec: make(schema),
      });
    }
    for (const command of Object.values(operation.id === 'units_put' ? (args.commands ?? {}) : {})) {
      const query = Object.fromEntries(Object.keys(command.params ?? {}).map((name) => [name, `{${name}}`]));
      command.http = { ...command.http, path: '/rows', [dice.pick(['query', 'query', 'json', 'headers'])]: query };
    }
    return args;
  }

  function damage(operation, request) {
    const header = dice.pick([
      'purser-profile',
      'traceparent',
      'content-type',
      'accept',
      'mcp-protocol-version',
      'mcp-name',
    ]);
    if (!request.body || NAMES_A_PLACE.test(operation.id) || dice.chance(0.2)) {
      request.headers[header] = encodeURIComponent(dice.pick(AWKWARD_TEXT));
    } else if (request.path === '/mcp' && dice.chance(0.5)) {
      request.body = JSON.stringify(mangleValue(dice, JSON.parse(request.body)));
    } else request.body = mangleBytes(dice, request.body);
  }

  async function call() {
    const operation = pickOperation();
    const [key, profile] = dice.pick(
      dice.chance(operation.id === 'tool_run' ? 0.5 : 0.9) ? callers.slice(0, 1) : callers,
    );
    const mangling = dice.chance(0.4) && dice.pick(['value', 'value', 'value', 'wire']);
    const valid = argumentsOf(operation);
    const args = confine(mangling === 'value' ? mangleValue(dice, valid) : valid, stage.mockUrl);
    const request = operation.requestOf(key, args, profile);
    if (mangling === 'wire') damage(operation, request);

    const answer = await findings.send(operation.id, request);
    const { reply } = answer;
    tally.count(operation, mangling, answer);
    if (reply.ok || reply.approval_id) memory.note(operation, args, reply);
    // Mangling can turn a call into another one, as an empty name turns `get` into `list`.
    const mismatch =
      reply.ok && !mangling && !answer.isDownload && !/\/(\?|$)/.test(request.path) && operation.checkReply(reply);
    if (mismatch) findings.add(`${operation.id} breaks the schema of its reply: ${mismatch}`, JSON.stringify(reply));
  }

  for (let done = 0; done < count; done += ROUND) {
    ({ callers, commands } = await furnish(stage, done));
    let left = Math.min(ROUND, count - done);
    await Promise.all(
      Array.from({ length: AT_ONCE }, async () => {
        while (left-- > 0) await call();
      }),
    );
  }
  return tally.figures();
}

/** New callers for each round, since the last may have changed or deleted theirs, and the commands that there are now. */
async function furnish({ server, admin, keyFor }, round) {
  // Each webhook and peer makes work of its own, and each unit takes calls from the shop's.
  for (const kind of ['webhooks', 'peers', 'units']) {
    const surplus = (await admin(`GET /${kind}?limit=1000`))[kind].slice(kind === 'units' ? 5 : 0);
    for (const { name } of surplus) await admin(`DELETE /${kind}/${name}`);
  }

  const callers = [[server.key, 'admin']];
  const grants = {
    agent: { write_lanes: ['*'], can_reassign: true },
    asker: { needs_approval: ['*'] },
    reader: { scopes: ['records:read', 'tools:read'] },
  };
  for (const [role, granted] of Object.entries(grants))
    callers.push([await keyFor(`${role}-${round}`, granted), `${role}-${round}`]);

  const commands = [];
  for (const { unit } of (await admin('GET /tools')).units) {
    for (const command of (await admin(`GET /tools?unit=${unit}`)).commands)
      if (!['MOCK', 'PROBE'].includes(unit)) commands.push({ unit, ...command });
  }
  return { callers, commands };
}
