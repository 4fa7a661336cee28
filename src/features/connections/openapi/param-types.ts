import type { JsonObject } from '../../../core/kernel/index.js';
import type { FieldSpec, FieldType, ParamSpec } from '../../../core/schema/index.js';
import { plainName } from '../http/unique-names.js';
import { briefOf } from './document.js';
import { isSecret, nestedSchemaOf, rulesOf, valuesOf } from './nested-schema.js';
import type { FlatSchema, SchemaFlattener } from './schema-flattener.js';

const TIME_FORMATS = new Map<unknown, FieldType>([
  ['date', 'date'],
  ['date-time', 'datetime'],
]);
/** These formats only say how a number or a secret is stored. */
const UNHELPFUL_FORMAT = /^(?:u?int\d+|float|double|password)$/;

export interface Property {
  readonly name: string;
  readonly schema: FlatSchema;
  readonly required: boolean;
}

/** Converts schemas to parameters. The service applies its own defaults. */
export class ParamConverter {
  constructor(
    readonly schemas: SchemaFlattener,
    /** Called for a parameter whose deepest fields are not listed. */
    private readonly onCut: (name: string) => void,
  ) {}

  /** Only JSON can carry `null` and a stream of rows. */
  paramOf(name: string, schema: FlatSchema, inJson = false): ParamSpec {
    const shared = {
      description: briefOf(schema.description),
      nullable: (inJson && schema.nullable === true) || undefined,
    };
    const scalar = scalarOf(schema);
    if (scalar) return { ...scalar, ...shared };

    const isList = schema.type === 'array' && !schema.choices?.length;
    const items = this.schemas.flatten(schema.items);
    const { minItems, maxItems, uniqueItems } = rulesOf(schema);
    const count = isList ? bounds(minItems, maxItems) : {};
    const fields = isList && inJson && !shared.nullable && !uniqueItems ? this.rowFieldsOf(items) : undefined;
    if (fields) return { type: 'rows', ...shared, ...count, fields };

    const { schema: whole, isCut, hasSecret } = nestedSchemaOf(schema, this.schemas);
    if (isCut) this.onCut(name);
    const spec = { ...shared, secret: hasSecret || undefined };
    const item = items.nullable === true ? undefined : scalarOf(items);
    const itemType = item?.type ?? (items.type === 'object' && items.nullable !== true ? 'object' : undefined);
    if (!isList || !itemType) {
      const type = schema.type === 'object' ? 'object' : 'json';
      return {
        type,
        ...spec,
        schema: Object.keys(whole).some((key) => key !== 'type' || type === 'json') ? whole : undefined,
      };
    }
    const isPlain = item && !item.schema && item.min === undefined && item.max === undefined && !uniqueItems;
    return {
      type: 'list',
      items: itemType,
      ...spec,
      ...count,
      values: item?.values,
      pattern: item?.pattern,
      schema: isPlain ? undefined : whole,
    };
  }

  /** The properties that a request may hold, or `undefined` if the schema does not name them all. */
  propertiesOf(schema: FlatSchema): Property[] | undefined {
    const { properties = {}, required = [], choices = [], subtypes, additionalProperties, patternProperties } = schema;
    const isOpen =
      Object.keys(properties).length === 0 ? additionalProperties !== false : Boolean(additionalProperties);
    const isCounted = (schema.minProperties ?? schema.maxProperties) !== undefined;
    if (
      isOpen ||
      isCounted ||
      patternProperties ||
      choices.length > 0 ||
      subtypes ||
      (schema.type ?? 'object') !== 'object'
    )
      return undefined;
    const names = new Set([...Object.keys(properties), ...required.filter((name) => typeof name === 'string')]);
    return [...names]
      .map((name) => ({ name, schema: this.schemas.flatten(properties[name]), required: required.includes(name) }))
      .filter((property) => property.schema.readOnly !== true);
  }

  private rowFieldsOf(row: FlatSchema): Record<string, FieldSpec> | undefined {
    const fields: Record<string, FieldSpec> = {};
    for (const { name, schema, required } of (row.nullable === true ? undefined : this.propertiesOf(row)) ?? []) {
      const { schema: moreRules, ...field } = scalarOf(schema) ?? { type: undefined };
      if (!field.type || moreRules || name !== plainName(name)) return undefined;
      const description = briefOf(schema.description);
      fields[name] = {
        ...field,
        description,
        required: required || undefined,
        nullable: schema.nullable === true || undefined,
      };
    }
    return Object.keys(fields).length > 0 ? fields : undefined;
  }
}

/** Rules for which a parameter has no key of its own go into `schema`. */
function scalarOf(flat: FlatSchema): (FieldSpec & { schema?: JsonObject }) | undefined {
  const { type, choices = [] } = flat;
  if (choices.length > 0) return undefined;
  const secret = isSecret(flat) || undefined;
  const values = valuesOf(flat);
  if (values) return { type: 'enum', values, secret };
  if (type === 'boolean') return { type, secret };
  if (type !== 'string' && type !== 'integer' && type !== 'number') return undefined;
  const timeType = type === 'string' && TIME_FORMATS.get(flat.format);
  if (timeType) return { type: timeType, secret };

  const { minimum, maximum, minLength, maxLength, pattern, format, exclusiveMinimum, exclusiveMaximum, multipleOf } =
    rulesOf(flat);
  const more = type === 'string' ? {} : { exclusiveMinimum, exclusiveMaximum, multipleOf };
  const rest = Object.entries({ ...more, format: UNHELPFUL_FORMAT.test(String(format)) ? undefined : format }).filter(
    ([, value]) => value !== undefined,
  );
  const schema = rest.length > 0 ? Object.fromEntries(rest) : undefined;
  if (type !== 'string') return { type, secret, ...bounds(minimum, maximum), schema };
  return { type, secret, ...bounds(minLength, maxLength), pattern: pattern as string | undefined, schema };
}

function bounds(lower: unknown, upper: unknown): { min?: number; max?: number } {
  const [min, max] = [lower, upper] as (number | undefined)[];
  return min !== undefined && max !== undefined && min > max ? {} : { min, max };
}
