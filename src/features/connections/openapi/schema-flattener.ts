import { isJsonObject, type JsonObject } from '../../../core/kernel/index.js';
import { withNumericBounds } from '../json-schema/checkable-schema.js';
import { assertRead, listOf, objectOf, type OpenApiDocument } from './document.js';

/** A schema with at most one `type`, and with no `$ref`, `allOf`, `anyOf` or `oneOf` at its top level. */
export interface FlatSchema extends JsonObject {
  type?: string;
  nullable?: unknown;
  properties?: JsonObject;
  required?: unknown[];
  /** A value must fit one alternative of each of these lists. */
  choices?: unknown[][];
  /** The schemas that extend this one under its `discriminator`. */
  subtypes?: unknown[];
}

/** Flattens schemas one level at a time, so that a recursive schema cannot cause an endless loop. */
export class SchemaFlattener {
  private readonly known = new WeakMap<object, FlatSchema>();

  constructor(private readonly document: OpenApiDocument) {}

  flatten(node: unknown): FlatSchema {
    if (!isJsonObject(node)) return {};
    const known = this.known.get(node);
    if (known) return known;
    // This placeholder ends the recursion if the schema refers to itself.
    this.known.set(node, {});
    try {
      const flat = this.combine(node);
      this.known.set(node, flat);
      return flat;
    } catch (error) {
      this.known.delete(node);
      throw error;
    }
  }

  private combine(node: JsonObject): FlatSchema {
    assertRead(node);
    const { $ref, allOf, oneOf, anyOf, ...own } = node;
    const types = [own.type].flat().filter((type) => typeof type === 'string' && type !== 'null');
    const parts = [...(typeof $ref === 'string' ? [this.document.target($ref)] : []), ...listOf(allOf)];
    const choices = [listOf(oneOf), listOf(anyOf), types.length > 1 ? types.map((type) => ({ type })) : []];
    const flat = [
      ...parts.map((part) => this.flatten(part)),
      ...choices.map((list) => this.choose(list)),
      plain(own),
    ].reduce(merge);
    if (own.discriminator !== undefined && !oneOf && !anyOf) return { ...flat, subtypes: this.subtypesOf(node) };
    // A subtype is not the base of its siblings.
    return flat.subtypes?.includes(node) ? { ...flat, subtypes: undefined } : flat;
  }

  /** If only one alternative is not null, it is used as it is. */
  private choose(alternatives: unknown[]): FlatSchema {
    const real = alternatives.filter((node) => this.flatten(node).type !== 'null');
    const [first, ...others] = real.map((node) => this.flatten(node));
    const nullable = real.length < alternatives.length || [first, ...others].some((one) => one?.nullable === true);
    if (!first || others.length === 0) return { ...first, ...(nullable && { nullable }) };
    const shared = others.every(({ type }) => type === first.type);
    return { ...(shared && first.type && { type: first.type }), ...(nullable && { nullable }), choices: [real] };
  }

  private subtypesOf(base: JsonObject): unknown[] {
    const isBase = (part: unknown) => {
      const { $ref } = objectOf(part);
      return typeof $ref === 'string' && this.document.find($ref) === base;
    };
    const schemas = Object.values(objectOf(objectOf(this.document.root.components).schemas));
    return schemas.filter((schema) => listOf(objectOf(schema).allOf).some(isBase));
  }
}

function plain(schema: JsonObject): FlatSchema {
  const { type, properties, required, ...rest } = withNumericBounds(schema);
  const types = [type].flat().filter((name) => typeof name === 'string');
  const real = types.length > 1 ? types.filter((name) => name !== 'null') : types;
  const implied = properties ? 'object' : rest.items ? 'array' : undefined;
  const single = real.length === 1 ? real[0] : real.length === 0 ? implied : undefined;
  return {
    ...rest,
    ...(rest.const !== undefined && { enum: [rest.const] }),
    ...(single && { type: single }),
    ...((real.length < types.length || rest['x-nullable'] === true) && { nullable: true }),
    // A document's own keys of these names must not be taken for ours.
    ...('choices' in rest && { choices: [] }),
    ...('subtypes' in rest && { subtypes: undefined }),
    properties: objectOf(properties),
    required: listOf(required),
  };
}

function merge(a: FlatSchema, b: FlatSchema): FlatSchema {
  if (Object.keys(b).length === 0) return a;
  const earlier = a.properties ?? {};
  const later = Object.entries(b.properties ?? {}).map(
    ([name, node]) => [name, Object.hasOwn(earlier, name) ? { allOf: [earlier[name], node] } : node] as const,
  );
  return {
    ...a,
    ...b,
    properties: { ...earlier, ...Object.fromEntries(later) },
    required: [...new Set([...(a.required ?? []), ...(b.required ?? [])])],
    choices: [...(a.choices ?? []), ...(b.choices ?? [])],
  };
}
