// Values that a JSON Schema accepts, many of them at its edges.
import { AWKWARD_TEXT, MOMENTS, noise, NUMBERS, WORDS } from './odd-values.js';

const SHAPED_TEXT = [
  ...[
    'kind:note',
    'kind:fact',
    'city:Berlin',
    'site:alpha',
    'site:beta',
    'queue:a/b',
    '2026-12',
    '2000-02',
    'USD',
    'EUR',
    'CHF',
  ],
  ...['0b0e6e0c-6b1e-4a57-9f0e-3f5a1c2d4e6f', `whsec_${'A'.repeat(32)}`],
];
const SCOPES = ['tools:write', 'records:write', 'records:read', 'runbooks:run', 'audit:read', 'approvals:decide'];
const SCRIPTS = [
  'return args',
  'throw args',
  'console.log("\\0\\ud800", 1n, Symbol()); throw new Error("\\0\\ud800")',
  'await purser.write("script.jsonl", Object.values(args)); for await (const row of purser.rows("script.jsonl")) console.log(row)',
  'return purser.run("SHOP_GOODS", "list", args)',
  'return purser.run(...Object.values(args))',
  'return purser.write(...Object.values(args))',
];

/** What a field takes where its schema says no more than "text". */
const USUAL = {
  ...{
    scopes: SCOPES,
    connection: ['mock'],
    timezone: ['Europe/Berlin', 'Pacific/Kiritimati'],
    currency: ['USD', 'EUR'],
  },
  ...{
    command: ['SHOP_GOODS.list'],
    commands: ['*'],
    types: ['record_*', 'run_started'],
    relation: ['cites', 'follows'],
  },
  ...{ code: SCRIPTS, unit: ['SHOP_GOODS', 'MOCK'], type: ['record_ingested', 'tool_called'], source_type: ['note'] },
};

/** `recall` gives a value for a field from earlier replies, if there is one. */
export function generate(dice, schema, recall = () => undefined) {
  function valueOf(schema, field, depth) {
    if (schema.enum) return dice.pick(schema.enum);
    switch (
      schema.type ??
      dice.pick(['string', 'string', 'number', 'boolean', ...(depth < 5 ? ['object', 'array'] : [])])
    ) {
      case 'object':
        return objectOf(schema, depth + 1);
      case 'array': {
        const { minItems = 0, maxItems = 40, items = {} } = schema;
        const most = depth < 2 && dice.chance(0.005) ? Math.min(maxItems, 200) : Math.min(maxItems, 3);
        return dice.some(Math.max(minItems, dice.chance(0.9) ? 1 : 0), most, () => valueOf(items, field, depth + 1));
      }
      case 'boolean':
        return dice.chance(field === 'prune' ? 0.02 : 0.7);
      case 'string':
        return textOf(schema, field);
      default:
        return numberOf(schema);
    }
  }

  function objectOf({ properties, required = [], additionalProperties = {}, propertyNames = {} }, depth) {
    const isWanted = (field) => required.includes(field) || dice.chance(field === 'confirm' ? 0.8 : 0.3);
    const fields = properties
      ? Object.entries(properties).filter(([field]) => isWanted(field))
      : dice.some(0, 3, () => [textOf(propertyNames, ''), additionalProperties]);
    return Object.fromEntries(fields.map(([field, schema]) => [field, valueOf(schema, field, depth)]));
  }

  function numberOf({ type, minimum = -Infinity, maximum = Infinity }) {
    const fits = (number) =>
      number >= minimum && number <= maximum && (type !== 'integer' || Number.isSafeInteger(number));
    const edges = [minimum, maximum, ...NUMBERS].filter(Number.isFinite).filter(fits);
    return dice.chance(0.2) ? dice.pick(edges) : Math.max(minimum, 0) + dice.below(4);
  }

  function textOf({ format, pattern, minLength = 0, maxLength = 5000 }, field) {
    if (format === 'date-time') return dice.pick(MOMENTS);
    const form = new RegExp(pattern ?? '', 'u');
    const fits = (text) =>
      text !== undefined && text.length >= minLength && text.length <= maxLength && form.test(text);
    const known = recall(field) ?? (Object.hasOwn(USUAL, field) ? dice.pick(USUAL[field]) : undefined);
    if (fits(known) && dice.chance(field === 'name' || field === 'path' ? 0.8 : 0.97)) return known;
    for (let tries = 0; tries < 20; tries++) {
      const text = freshText(maxLength);
      if (fits(text)) return text;
    }
    return dice.pick([...WORDS, ...SHAPED_TEXT].filter(fits)) ?? '';
  }

  function freshText(maxLength) {
    const piece = () => dice.pick(dice.chance(0.7) ? WORDS : AWKWARD_TEXT);
    const longest = (length) => dice.pick([() => noise(dice, length), () => noise(dice, length, 97, 26)])();
    if (dice.chance(maxLength > 5000 ? 0.002 : 0.01))
      return dice.pick([() => longest(maxLength), () => `a:${longest(maxLength - 2)}`])();
    if (dice.chance(0.2)) return dice.chance(0.5) ? dice.pick(SHAPED_TEXT) : `${piece()}:${piece()}`;
    return dice.chance(0.6) ? piece() : dice.some(2, 8, piece).join(' ');
  }

  return valueOf(schema, '', 0);
}

/** Holds all that could lead the server elsewhere to the mock. It comes after any mangling. */
export function confine(value, mockUrl, field) {
  if (Array.isArray(value)) return value.map((item) => confine(item, mockUrl));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    if (key === 'url') return [[key, mockUrl]];
    if (key === 'path' && field === 'http')
      return [[key, /^\/\w[\w/{}]*$/.test(JSON.stringify(item)?.slice(1, -1)) ? item : '/rows']];
    return key === 'sql' ? [] : [[key, confine(item, mockUrl, key)]];
  });
  return Object.fromEntries(entries);
}
