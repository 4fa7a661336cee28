import {
  isDay,
  isStorableText,
  setOwn,
  tooLarge,
  toUtcMoment,
  tryParseJson,
  type FieldProblem,
  type JsonObject,
} from '../kernel/index.js';
import { joinPath, schemaOfKey, type JsonSchema } from './json-schema.js';

export interface InputLimits {
  readonly nesting_depth: number;
  readonly batch_items: number;
}

/** In one refusal. */
export const MOST_PROBLEMS = 20;

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const HANDLE = /(?:^|_)(?:id|cursor|revision)$/;
const UNDECLARED: JsonSchema = {};

/**
 * Turns what clients really send into what the schema declares, wherever the meaning is beyond doubt, and finds
 * the faults that a schema cannot express. Whatever else is wrong stays as it is, for validation to name.
 */
export class Normaliser {
  readonly problems: FieldProblem[] = [];
  /** How many values it has met. */
  values = 0;
  private readonly keys: (string | number)[] = [];

  constructor(
    private readonly limits: InputLimits,
    private readonly root: string,
  ) {}

  normalise(sent: unknown, schema: JsonSchema): unknown {
    this.values++;
    const value = coerce(sent, schema);
    if (typeof value === 'string') return this.text(value, schema);
    if (typeof value === 'number') return this.number(value, schema);
    if (typeof value !== 'object' || value === null) return value;
    if (this.keys.length >= this.limits.nesting_depth) throw tooLarge('nesting_depth', this.limits.nesting_depth);
    return Array.isArray(value) ? this.list(value, schema) : this.object(value as JsonObject, schema);
  }

  private text(text: string, { format }: JsonSchema): string {
    if (!isStorableText(text)) this.report({ rule: 'text' });
    else if (format === 'date' && !isDay(text)) this.report({ rule: 'format', expected: 'YYYY-MM-DD' });
    else if (format === 'date-time') {
      const moment = toUtcMoment(text);
      if (moment) return moment;
      this.report({ rule: 'format', expected: 'YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ' });
    }
    return text;
  }

  private number(number: number, { type }: JsonSchema): number {
    // JSON.parse has rounded such an integer already. From 1e21 on, JSON writers use exponents: those are floats.
    const size = Math.abs(number);
    const rounded = size > Number.MAX_SAFE_INTEGER && (type === 'integer' || (type === undefined && size < 1e21));
    if (rounded || !Number.isFinite(number)) {
      const bound = rounded ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
      this.report(number < 0 ? { rule: 'min', limit: -bound } : { rule: 'max', limit: bound });
    }
    return number;
  }

  private list(items: unknown[], schema: JsonSchema): unknown[] {
    if (schema['x-batch'] && items.length > this.limits.batch_items) {
      throw tooLarge('batch_items', this.limits.batch_items, { field: this.path() });
    }
    return items.map((item, index) => this.child(index, item, schema.items));
  }

  private object(sent: JsonObject, schema: JsonSchema): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(sent)) {
      const value = sent[key];
      const field = schemaOfKey(schema, key);
      if (!field && !isStorableText(key)) this.report({ rule: 'text' });
      else if (field && field === schema.additionalProperties) {
        setOwn(result, this.text(key, UNDECLARED), this.child(key, value, field));
      } else if (value !== undefined && !(field && meansAbsent(key, value, field, schema))) {
        const isNumberedRevision = Number.isSafeInteger(value) && field?.type === 'string' && key.endsWith('revision');
        setOwn(result, key, isNumberedRevision ? JSON.stringify(value) : this.child(key, value, field));
      }
    }
    return result;
  }

  private child(key: string | number, value: unknown, schema = UNDECLARED): unknown {
    this.keys.push(key);
    const result = this.normalise(value, schema);
    this.keys.pop();
    return result;
  }

  private report(problem: Omit<FieldProblem, 'field'>): void {
    if (this.problems.length < MOST_PROBLEMS) this.problems.push({ field: this.path(), ...problem });
  }

  private path(): string {
    return this.keys.reduce<string>((path, key) => joinPath(path, String(key).replace(/[\0\p{Cs}]/gu, '?')), this.root);
  }
}

/** Clients that must fill every field send `null`, or `""` where no real value could be empty. */
function meansAbsent(key: string, value: unknown, field: JsonSchema, parent: JsonSchema): boolean {
  if (value !== null && value !== '') return false;
  const required = parent.required?.includes(key) ?? false;
  if (value === null) return typeof field.type === 'string' || !required;
  if (required) return false;

  const type = field['x-publish']?.type ?? field.type;
  if (type === 'array' || type === 'object') return true;
  if (field.enum) return !field.enum.includes('');
  return type === 'string' && (HANDLE.test(key) || Boolean(field.format ?? field.pattern ?? field.minLength));
}

function coerce(value: unknown, schema: JsonSchema): unknown {
  if (schema['x-publish']) return parseStructure(value) ?? value;
  switch (schema.type) {
    case 'object':
      return parseStructure(value) ?? value;
    case 'array': {
      const parsed = parseStructure(value);
      if (Array.isArray(parsed)) return parsed;
      return Array.isArray(value) || value === null ? value : [value];
    }
    case 'string':
      // A larger number has been rounded already.
      return schema['x-numeral'] && typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER
        ? String(value)
        : value;
    case 'boolean':
      return value === 'true' || value === 'false' ? value === 'true' : value;
    case 'integer':
    case 'number':
      return typeof value === 'string' && NUMBER.test(value) ? Number(value) : value;
    default:
      return value;
  }
}

function parseStructure(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? tryParseJson(value) : undefined;
}
