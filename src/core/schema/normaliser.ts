import {
  ExactNumber,
  invalidArguments,
  isDay,
  isNumberText,
  isStorableText,
  parseExactJson,
  readNumber,
  setOwn,
  tooLarge,
  toUtcMoment,
  type FieldProblem,
  type JsonObject,
} from '../kernel/index.js';
import { joinPath, schemaOfKey, type JsonSchema } from './json-schema.js';
import { doubleProblem, exactNumberProblem, rangeProblem, type Problem } from './number-rules.js';
import { unscopedFields } from './problems.js';

export interface InputLimits {
  readonly nesting_depth: number;
  readonly batch_items: number;
  /**
   * Set for a command's input, where strings are user data and not Purser's own identifiers. `rows` also covers the
   * lines of a file. Rows often come from a table, so they are coerced the least.
   */
  readonly reading?: 'params' | 'rows';
}

/** The maximum number of problems in one error. */
export const MAX_PROBLEMS = 20;

/** An input with more values is rejected at its first problem, and the rest of it is not read. */
const MAX_VALUES_WHEN_INVALID = 10_000;
const IDENTIFIER_KEY = /(?:^|_)(?:id|cursor|revision)$/;
const AMBIGUOUS_ITEM = /^(?:null|none|undefined|)$|[\s,;|'"[\]{}]/i;
const INFINITE_TIME = /^-?infinity$/;
const RFC_3339 = /^[\d-]{10}T[\d:]{8}(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const BLANK = /^[\s\p{Cc}\p{Default_Ignorable_Code_Point}]+$/u;
const UNDECLARED: JsonSchema = {};

/**
 * Coerces input to the types that the schema declares, where the meaning is unambiguous. It also finds the problems
 * that a schema cannot express. Other invalid values are left unchanged, for validation to report.
 */
export class Normaliser {
  readonly problems: FieldProblem[] = [];
  /** The number of values visited so far. */
  values = 0;
  private readonly keys: (string | number)[] = [];
  /** The first unknown or missing field. It is used only if the input is too large to be read to the end. */
  private firstKeyProblem?: FieldProblem;

  constructor(
    private readonly limits: InputLimits,
    private readonly root: string,
  ) {}

  normalise(sent: unknown, schema: JsonSchema): unknown {
    this.count(1);
    const value = this.coerce(sent, schema);
    const rules = schema['x-number'];
    if (rules) {
      this.report(exactNumberProblem(value, rules, schema['x-infinite']));
      return value;
    }
    if (typeof value === 'string') return this.text(value, schema);
    if (typeof value === 'number') this.report(rangeProblem(value, schema.type));
    if (typeof value !== 'object' || value === null) return value;

    if (value instanceof ExactNumber && schema.type !== undefined) {
      this.report(doubleProblem(value, schema.type));
      return Number(value.digits);
    }
    if (Array.isArray(value) && (schema.items || schema['x-batch'])) return this.list(value, schema);
    if (!Array.isArray(value) && !(value instanceof ExactNumber) && declaresKeys(schema)) {
      return this.object(value as JsonObject, schema);
    }
    // A command's own code would mistake an `ExactNumber` for an object.
    this.freeForm(value, schema['x-exact'] ?? this.limits.reading === undefined);
    return value;
  }

  private coerce(value: unknown, schema: JsonSchema): unknown {
    if (schema['x-publish']) return parseStructure(value) ?? value;
    switch (schema['x-number']?.type ?? schema.type) {
      case 'object':
        return parseStructure(value) ?? value;
      case 'array': {
        const parsed = parseStructure(value);
        if (Array.isArray(parsed)) return parsed;
        const isAmbiguous = schema['x-strict-list'] && typeof value === 'string' && AMBIGUOUS_ITEM.test(value);
        return Array.isArray(value) || value === null || isAmbiguous ? value : [value];
      }
      case 'string':
        return this.isNumeral(value, schema) ? String(value) : value;
      case 'boolean':
        return value === 'true' || value === 'false' ? value === 'true' : value;
      case 'integer':
      case 'number':
        return typeof value === 'string' && isNumberText(value) ? readNumber(value) : value;
      default:
        return value;
    }
  }

  /** One `bigint` column can give both 7 and "2044000000000000123", so a command's string also accepts a number. */
  private isNumeral(value: unknown, schema: JsonSchema): boolean {
    const { reading } = this.limits;
    if (!reading && !schema['x-numeral']) return false;
    // A larger double may have been rounded already.
    if (typeof value !== 'number' || Math.abs(value) > Number.MAX_SAFE_INTEGER) return value instanceof ExactNumber;
    // A version that someone typed as 1.10 would become "1.1".
    return Number.isInteger(value) || reading === 'rows' || schema['x-numeral'] === true;
  }

  private text(text: string, schema: JsonSchema): string {
    const { format } = schema;
    if (!isStorableText(text)) this.report({ rule: 'text' });
    else if (schema['x-not-blank'] && BLANK.test(text)) this.report({ rule: 'blank' });
    else if (schema['x-keeps-day'] && isDay(text)) return text;
    else if (schema['x-infinite'] && INFINITE_TIME.test(text)) return text;
    else if (format === 'date' && !isDay(text)) this.report({ rule: 'format', expected: 'YYYY-MM-DD' });
    else if (format === 'date-time') return this.moment(text, schema);
    return text;
  }

  private moment(text: string, schema: JsonSchema): string {
    const limit = schema['x-fraction-digits'] ?? Infinity;
    const moment = toUtcMoment(text);
    if (!moment) this.report({ rule: 'format', expected: 'YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ' });
    else if (/[1-9]/.test(moment.slice(moment.indexOf('.') + 1 + limit))) this.report({ rule: 'precision', limit });
    return schema['x-as-written'] && RFC_3339.test(text) ? text : (moment ?? text);
  }

  private list(items: unknown[], schema: JsonSchema): unknown[] {
    this.assertDepth();
    if (schema['x-batch'] && items.length > this.limits.batch_items) {
      throw tooLarge('batch_items', this.limits.batch_items, { field: this.path() });
    }
    return items.map((item, index) => this.child(index, item, schema.items));
  }

  private object(sent: JsonObject, schema: JsonSchema): JsonObject {
    this.assertDepth();
    const result: JsonObject = {};
    for (const key of Object.keys(sent)) {
      const value = sent[key];
      const field = schemaOfKey(schema, key);
      if (!field && !isStorableText(key)) this.report({ rule: 'text' });
      else if (field && field === schema.additionalProperties) {
        setOwn(result, this.text(key, UNDECLARED), this.child(key, value, field));
      } else if (value !== undefined && !(field && this.meansAbsent(key, value, field, schema))) {
        if (!field && schema.additionalProperties === false) this.firstKeyProblem ??= this.unknownField(key, schema);
        const isNumberedRevision = Number.isSafeInteger(value) && field?.type === 'string' && key.endsWith('revision');
        setOwn(result, key, isNumberedRevision ? JSON.stringify(value) : this.child(key, value, field));
      }
    }
    const missing = this.firstKeyProblem ? undefined : schema.required?.find((key) => !Object.hasOwn(result, key));
    if (missing !== undefined) this.firstKeyProblem = { field: joinPath(this.path(), missing), rule: 'required' };
    return result;
  }

  /** Validates a value that has no schema. Nothing in it is coerced, so it is not copied. */
  private freeForm(value: unknown, keepsExact: boolean): void {
    if (typeof value === 'string') this.text(value, UNDECLARED);
    else if (typeof value === 'number') this.report(rangeProblem(value, undefined));
    else if (value instanceof ExactNumber) this.report(keepsExact ? undefined : doubleProblem(value, undefined));
    else if (typeof value === 'object' && value !== null) {
      this.assertDepth();
      const keys = Array.isArray(value) ? undefined : Object.keys(value);
      const { length } = keys ?? (value as unknown[]);
      this.count(length);
      for (let index = 0; index < length; index++) {
        const key = keys?.[index] ?? index;
        if (typeof key === 'string' && !isStorableText(key)) {
          this.report({ rule: 'text' });
          continue;
        }
        this.keys.push(key);
        this.freeForm((value as JsonObject)[key], keepsExact);
        this.keys.pop();
      }
    }
  }

  private child(key: string | number, value: unknown, schema = UNDECLARED): unknown {
    this.keys.push(key);
    const result = this.normalise(value, schema);
    this.keys.pop();
    return result;
  }

  /**
   * Some clients must fill every field. They send `null`, `""` or `"null"`, which count as absent where they cannot be
   * a real value.
   */
  private meansAbsent(key: string, value: unknown, field: JsonSchema, parent: JsonSchema): boolean {
    if (value !== null && value !== '' && value !== 'null') return false;
    const required = parent.required?.includes(key) ?? false;
    if (value === null && (field.nullable ?? field['x-nullable'] ?? field['x-number']?.nullable)) return false;
    if (value === null) return typeof (field.type ?? field['x-number']?.type) === 'string' || !required;
    if (required) return false;
    if (value === '' && field['x-blank-is-absent']) return true;

    const { reading } = this.limits;
    const { type, enum: allowed, items } = { ...field, ...field['x-number'], ...field['x-publish'] };
    if (allowed && type !== 'array') return !allowed.includes(value);
    if (value === 'null') {
      // In a command's input, the word can be a real name or code.
      if (type === 'array') return !reading || (items?.type !== 'string' && items !== undefined) || isNeverNull(items);
      if (type !== 'string') return type !== undefined;
      return (
        isNeverNull(field) || (!reading && (IDENTIFIER_KEY.test(key) || Boolean(field.pattern ?? field.minLength)))
      );
    }
    if (type === 'array' || type === 'object') return true;
    const isIdentifier = reading !== 'rows' && IDENTIFIER_KEY.test(key);
    return type === 'string' && (isIdentifier || Boolean(field.format ?? field.pattern ?? field.minLength));
  }

  private unknownField(key: string, schema: JsonSchema): FieldProblem {
    const allowed = unscopedFields(schema);
    return { field: joinPath(this.path(), key.slice(0, 200)), rule: 'unknown_field', allowed };
  }

  private count(values: number): void {
    if ((this.values += values) <= MAX_VALUES_WHEN_INVALID) return;
    const fault = this.problems[0] ?? this.firstKeyProblem;
    if (fault) throw invalidArguments(fault);
  }

  private assertDepth(): void {
    if (this.keys.length >= this.limits.nesting_depth) throw tooLarge('nesting_depth', this.limits.nesting_depth);
  }

  private report(problem: Problem | undefined): void {
    if (problem && this.problems.length < MAX_PROBLEMS) this.problems.push({ field: this.path(), ...problem });
  }

  private path(): string {
    return this.keys.reduce<string>((path, key) => joinPath(path, String(key).replace(/[\0\p{Cs}]/gu, '?')), this.root);
  }
}

function declaresKeys({ properties, additionalProperties = true }: JsonSchema): boolean {
  return properties !== undefined || additionalProperties !== true;
}

/** Whether the text "null" would be refused anyway. */
function isNeverNull({ format, enum: allowed }: JsonSchema = {}): boolean {
  return format === 'date' || format === 'date-time' || allowed?.includes('null') === false;
}

function parseStructure(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? parseExactJson(value) : undefined;
}
