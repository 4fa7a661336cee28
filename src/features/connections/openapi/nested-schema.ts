import type { JsonObject } from '../../../core/kernel/index.js';
import { VALUE_KEYWORDS } from '../../../core/schema/index.js';
import { briefOf, listOf } from './document.js';
import type { FlatSchema, SchemaFlattener } from './schema-flattener.js';

/** Objects below this many levels list only their required fields. A large schema gets fewer levels. */
const LISTED_LEVELS = [4, 3, 2, 1];
const MAX_NODES = 250;
/** The depth of the JSON itself, which must stay within `limits.nesting_depth` inside a unit. */
const MAX_JSON_DEPTH = 20;
const MAX_DESCRIPTION_LENGTH = 120;
const COPIED = Object.keys(VALUE_KEYWORDS).filter(
  (key) => !/^(?:title|description|type|enum|const|required)$/.test(key),
);

export interface NestedSchema {
  readonly schema: JsonObject;
  /** Some fields are not listed. They still pass. */
  readonly isCut: boolean;
  readonly hasSecret: boolean;
}

/** Copies a schema into one that stands by itself, with no references, to a bounded size. */
export function nestedSchemaOf(flat: FlatSchema, schemas: SchemaFlattener): NestedSchema {
  for (const levels of LISTED_LEVELS) {
    const copier = new Copier(schemas, levels);
    const schema = copier.copy({ ...flat, nullable: false }, { level: 0, depth: 0, above: [] });
    if (copier.nodes <= MAX_NODES) return { schema, isCut: copier.isCut, hasSecret: copier.hasSecret };
  }
  const copier = new Copier(schemas, 0);
  return {
    schema: copier.copy({ ...flat, nullable: false }, { level: 0, depth: 0, above: [] }),
    isCut: true,
    hasSecret: copier.hasSecret,
  };
}

export function isSecret({ format, writeOnly }: FlatSchema): boolean {
  return format === 'password' || writeOnly === true;
}

/** The values of an enum. Parsing the document has rounded a very large one, so the service must check that enum. */
export function valuesOf({ enum: listed, type }: FlatSchema): (string | number | boolean)[] | undefined {
  const values = [...new Set(listOf(listed))].filter((value) => value !== null);
  const isExact = (value: unknown) =>
    typeof value !== 'object' && !(typeof value === 'number' && Math.abs(value) >= 2 ** 53);
  if (values.length === 0 || !values.every(isExact)) return undefined;
  // In YAML, the values of a string enum are often written as unquoted numbers.
  return type === 'string' ? values.map(String) : (values as (string | number | boolean)[]);
}

/** The rules that need no other schema. One that is invalid, or that JavaScript cannot read, is left to the service. */
export function rulesOf(flat: FlatSchema): JsonObject {
  const isUsable = (key: string, value: unknown) =>
    value !== undefined && VALUE_KEYWORDS[key]?.(value) && !(typeof value === 'number' && Math.abs(value) >= 2 ** 53);
  return Object.fromEntries(COPIED.filter((key) => isUsable(key, flat[key])).map((key) => [key, flat[key]]));
}

interface Place {
  /** How many objects are around it. */
  readonly level: number;
  readonly depth: number;
  /** The `properties` of those objects, to see a recursive schema. */
  readonly above: readonly unknown[];
}

class Copier {
  nodes = 0;
  isCut = false;
  hasSecret = false;

  constructor(
    private readonly schemas: SchemaFlattener,
    private readonly listedLevels: number,
  ) {}

  copy(flat: FlatSchema, place: Place): JsonObject {
    this.hasSecret ||= isSecret(flat);
    const type = VALUE_KEYWORDS.type?.(flat.type) ? flat.type : undefined;
    const [values, isNullable] = [valuesOf(flat), flat.nullable === true];
    const schema: JsonObject = {
      ...(type && { type: isNullable && type !== 'null' ? [type, 'null'] : type }),
      ...(values && { enum: isNullable ? [...values, null] : values }),
      ...rulesOf(flat),
    };
    if (++this.nodes > MAX_NODES || place.depth > MAX_JSON_DEPTH) {
      this.isCut = true;
      return schema;
    }
    if (flat.items !== undefined) schema.items = this.copyNode(flat.items, place, 1);
    return { ...schema, ...this.fieldsOf(flat, place), ...this.choicesOf(flat, place) };
  }

  private copyNode(node: unknown, place: Place, deeper: number): JsonObject {
    return this.copy(this.schemas.flatten(node), { ...place, depth: place.depth + deeper });
  }

  private fieldsOf(flat: FlatSchema, { level, depth, above }: Place): JsonObject {
    const all = Object.entries(flat.properties ?? {}).map(
      ([name, node]) => [name, this.schemas.flatten(node)] as const,
    );
    const readOnly = all.filter(([, field]) => field.readOnly === true).map(([name]) => name);
    const required = (flat.required ?? []).filter((name) => typeof name === 'string' && !readOnly.includes(name));
    const writable = all.filter(([name]) => !readOnly.includes(name));
    const first = Object.values(flat.properties ?? {})[0];
    const listsAll = level < this.listedLevels && !above.includes(first);
    const listed = writable.filter(([name]) => listsAll || required.includes(name));
    const isWhole = listed.length === writable.length;
    this.isCut ||= !isWhole;
    this.hasSecret ||= writable.some(([, field]) => isSecret(field));

    const inside = { level: level + 1, depth: depth + 2, above: [...above, first] };
    const properties = listed.map(([name, field]) => {
      const description = level === 0 ? briefOf(field.description, MAX_DESCRIPTION_LENGTH) : undefined;
      return [name, { ...this.copy(field, inside), ...(description && { description }) }] as const;
    });
    const others = flat.additionalProperties;
    const mayClose = isWhole && !flat.patternProperties && !flat.subtypes;
    const additional =
      others === false ? false : typeof others === 'object' ? this.copyNode(others, inside, 0) : undefined;
    return {
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      ...(required.length > 0 && { required }),
      ...(mayClose && additional !== undefined && { additionalProperties: additional }),
    };
  }

  /** `oneOf` becomes `anyOf`, because alternatives that were cut may no longer differ. */
  private choicesOf({ choices = [], subtypes = [], nullable }: FlatSchema, place: Place): JsonObject {
    const lists = choices.map((nodes) => nodes.map((node) => this.copyNode(node, place, choices.length > 1 ? 4 : 2)));
    if (nullable === true) for (const list of lists) list.push({ type: 'null' });
    // The last alternative lets the fields of any other subtype pass.
    if (subtypes.length > 0) lists.push([...subtypes.map((node) => this.copyNode(node, place, 2)), {}]);
    return lists.length > 1 ? { allOf: lists.map((anyOf) => ({ anyOf })) } : lists[0] ? { anyOf: lists[0] } : {};
  }
}
