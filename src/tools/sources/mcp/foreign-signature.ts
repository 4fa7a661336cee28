import { Ajv, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { isJsonObject, type JsonObject } from '../../../kernel/index.js';
import { problemOfAjv, refuse, schemaOfKey, Shape, type InputLimits, type JsonSchema } from '../../../schema/index.js';
import { Signature } from '../../registry/index.js';
import { outlineOf } from './outline.js';

const ROOT = 'params';
/** Checks only what all input must meet: its depth, its characters and the size of its integers. */
const ANYTHING = new Shape({});

/** Patterns written for other languages often hold escapes that Unicode mode forbids. */
function lenientRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  strict: false,
  ownProperties: true,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  logger: false,
  code: { regExp: Object.assign(lenientRegExp, { code: 'lenientRegExp' }) },
};

/** Parameters that another server declares, in the whole of JSON Schema. What is valid is passed on unchanged. */
export class ForeignSignature extends Signature {
  override readonly published: JsonSchema;
  private readonly outline = new Shape(this.schema);

  private constructor(
    declared: JsonObject,
    private readonly validate: ValidateFunction,
  ) {
    super(outlineOf(declared));
    this.published = declared;
  }

  /** Throws if the schema is not sound. */
  static of(declared: unknown = { type: 'object' }): ForeignSignature {
    if (!isJsonObject(declared) || ![declared.type ?? 'object'].flat().includes('object')) {
      throw new TypeError('The schema does not describe an object.');
    }
    return new ForeignSignature(declared, compile({ ...declared, $async: false }));
  }

  override field(name: string): JsonSchema | undefined {
    return schemaOfKey(this.schema, name);
  }

  override read(sent: JsonObject, _caller: unknown, limits: InputLimits): JsonObject {
    const values = ANYTHING.read(sent, limits, ROOT);
    if (this.errorsIn(values).length === 0) return values;

    // Only a faulty value is read as clients mean it ("5" for 5, null for none), since null may be a value elsewhere.
    const faulty = new Set(this.errorsIn(values).map(({ instancePath }) => instancePath.split('/')[1]));
    const part = (isFaulty: boolean) => Object.entries(values).filter(([name]) => faulty.has(name) === isFaulty);
    const reread = this.outline.read(Object.fromEntries(part(true)), limits, ROOT);
    const mended = { ...Object.fromEntries(part(false)), ...reread };
    const errors = this.errorsIn(mended);
    return errors.length === 0 ? mended : refuse(errors.map((error) => problemOfAjv(error, ROOT)));
  }

  private errorsIn(values: JsonObject) {
    return this.validate(values) ? [] : (this.validate.errors ?? []);
  }
}

/** Each schema gets a compiler of its own, so that one tool's `$id` means nothing to another. */
function compile(schema: JsonObject): ValidateFunction {
  const dialect = String(schema.$schema);
  if (dialect.includes('draft-0')) return new Ajv(OPTIONS).compile(schema);
  if (dialect.includes('2019-09')) return new Ajv2019(OPTIONS).compile(schema);
  try {
    return new Ajv2020(OPTIONS).compile(schema);
  } catch (error) {
    if (schema.$schema !== undefined) throw error;
    // Older servers write draft 7 without saying so.
    return new Ajv(OPTIONS).compile(schema);
  }
}
