import { AWKWARD_TEXT, oddValue } from './odd-values.js';

const SYNTAX = [
  ...[
    '"',
    "'",
    '\\',
    '{',
    '}',
    '[',
    ']',
    ',',
    ':',
    ': ',
    '- ',
    '? ',
    '#',
    '\n',
    '\r',
    '\t',
    '  ',
    '\0',
    '\ufeff',
    '\u00a0',
  ],
  ...['\\ud800', '\\u0000', 'null', '1e999', '9007199254740993', '-0', '"__proto__":{"a":1},', '['.repeat(10_000)],
  ...['&a ', '*a', '<<: ', '!!binary ', '!!set ', '!!omap ', '!x ', '|\n', '---\n', '%YAML 1.1\n---\n', '.inf', '~'],
];

/** Every value within `holder`, as the object or list that has it and its key there. */
function placesIn(holder, depth = 0) {
  if (typeof holder !== 'object' || holder === null || depth > 8) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key], depth + 1)]);
}

const set = (holder, key, value) =>
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });

/** A copy of an object, with one or two things wrong somewhere in it. */
export function mangleValue(dice, value) {
  const copy = structuredClone(value);
  dice.some(1, 2, () => {
    const [holder, key] = dice.pick(placesIn(copy)) ?? [copy, 'limit'];
    const old = holder[key];
    dice.pick([
      () => set(holder, key, oddValue(dice)),
      () => set(holder, key, oddValue(dice)),
      () => set(holder, key, oddValue(dice)),
      () => set(holder, key, typeof old === 'string' ? old + dice.pick(AWKWARD_TEXT) : null),
      () => set(holder, key, typeof old === 'string' ? old.toUpperCase() : [old]),
      () => set(holder, key, Array.isArray(old) ? [...old, ...structuredClone(old)] : [old, old]),
      () => set(holder, Array.isArray(holder) ? holder.length : dice.pick(AWKWARD_TEXT), old),
      () => delete holder[key],
    ])();
  });
  return copy;
}

/** The bytes of a text, damaged as a bad editor, encoder or line would. */
export function mangleBytes(dice, text) {
  const bytes = Buffer.from(text);
  const at = dice.below(bytes.length + 1);
  const splice = (removed, added) =>
    Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
  const utf16 = () => Buffer.from(`\ufeff${text}`, 'utf16le');
  return dice.pick([
    () => splice(0, dice.pick(SYNTAX)),
    () => splice(dice.below(8), dice.pick(SYNTAX)),
    () => Buffer.from(String(text).replace(/(?<=: ?)(?=\S)/g, () => (dice.chance(0.2) ? dice.pick(SYNTAX) : ''))),
    () => splice(1, [dice.below(256)]),
    () => splice(1 + dice.below(20), ''),
    () => splice(0, bytes.subarray(dice.below(at), at)),
    () => bytes.subarray(0, at),
    () => Buffer.from(String(text), 'latin1'),
    () => dice.pick([utf16(), utf16().swap16(), utf16().subarray(2), utf16().subarray(0, -1)]),
  ])();
}
