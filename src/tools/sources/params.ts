import type { JsonObject } from '../../kernel/index.js';
import type { JsonSchema } from '../../schema/index.js';
import { Signature } from '../registry/index.js';
import type { ParamSpec } from './param-spec.js';

type Specs = Readonly<Record<string, ParamSpec>>;

/** The signature of declared parameters. The command gets plain values, with the defaults filled in. */
export function signatureOf(params: Specs = {}): Signature {
  const rows = Object.entries(params).flatMap(([name, { fields }]) =>
    fields ? [[name, withDefaults(fields)] as const] : [],
  );
  return new Signature(objectOf(params), { params: withDefaults(params), rows: new Map(rows) });
}

export function schemaOf(spec: ParamSpec): JsonSchema {
  const { description, secret, from_caller } = spec;
  const shared = { description, default: spec.default, writeOnly: secret ? true : undefined, 'x-caller': from_caller };
  return withoutGaps({ ...typeOf(spec), ...shared });
}

function typeOf({
  type,
  min,
  max,
  pattern,
  values,
  items = values ? 'enum' : 'string',
  fields,
}: ParamSpec): JsonSchema {
  switch (type) {
    case 'string':
      return { type, minLength: min, maxLength: max, pattern, enum: values };
    case 'integer':
    case 'number':
      return { type, minimum: min, maximum: max, enum: values };
    case 'boolean':
    case 'object':
      return { type };
    case 'date':
      return { type: 'string', format: 'date' };
    case 'datetime':
      return { type: 'string', format: 'date-time' };
    case 'enum':
      return { type: commonType(values), enum: values };
    case 'list':
      return { type: 'array', items: schemaOf({ type: items, pattern, values }), minItems: min, maxItems: max };
    case 'rows':
      return { type: 'array', 'x-rows': true, items: objectOf(fields ?? {}), minItems: min, maxItems: max };
  }
}

function objectOf(specs: Specs): JsonSchema {
  const entries = Object.entries(specs);
  const required = entries.flatMap(([name, spec]) => (spec.required && spec.default === undefined ? [name] : []));
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, spec]) => [name, schemaOf(spec)])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function commonType(values: readonly unknown[] = []): JsonSchema['type'] {
  return (['string', 'number', 'boolean'] as const).find((type) => values.every((value) => typeof value === type));
}

function withDefaults(specs: Specs): (values: JsonObject) => JsonObject {
  const defaults = withoutGaps(Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, spec.default])));
  return (values) => ({ ...defaults, ...values });
}

function withoutGaps<Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, part]) => part !== undefined)) as Value;
}
