import { isJsonObject, type JsonObject } from '../../../core/kernel/index.js';
import type { JsonSchema, JsonType } from '../../../core/schema/index.js';
import { alternatives, resolve, typesOf } from '../json-schema/alternatives.js';

/** An upstream schema may name any type where its validator does not look, and the outline must still compile. */
const TYPES: readonly JsonType[] = ['string', 'number', 'integer', 'boolean', 'array', 'object'];

/**
 * Reduces an upstream schema to what Purser needs: the type of each parameter, which decides how a file is read for it,
 * and whether it contains a secret. The outline is not meant to validate the arguments.
 */
export function outlineOf(root: JsonObject): JsonSchema {
  const declared = new Map<string, unknown[]>();
  const shapes = alternatives([root], root);
  for (const { properties } of shapes) {
    for (const [name, field] of Object.entries(isJsonObject(properties) ? properties : {})) {
      declared.set(name, [...(declared.get(name) ?? []), field]);
    }
  }
  const properties = Object.fromEntries([...declared].map(([name, fields]) => [name, fieldOutline(fields, root)]));
  const others = shapes.map((shape) => shape.additionalProperties).filter(isJsonObject);
  return { type: 'object', properties, ...(others.length > 0 && { additionalProperties: fieldOutline(others, root) }) };
}

function fieldOutline(fields: unknown[], root: JsonObject): JsonSchema {
  const shapes = alternatives(fields, root);
  const type = soleType(shapes.flatMap(typesOf).filter((one) => one !== 'null'));
  const outline: JsonSchema = { ...typed(type), ...(containsSecret(fields, root) && { writeOnly: true }) };
  if (type === 'array') {
    const isTuple = shapes.some((shape) => shape.prefixItems !== undefined);
    const items = alternatives(isTuple ? [] : shapes.map((shape) => shape.items), root);
    const itemType = soleType(items.flatMap(typesOf));
    return { ...outline, items: typed(itemType) };
  }
  const [only, another] = shapes.filter((shape) => typesOf(shape).includes('string'));
  if (type !== 'string' || !only || another) return outline;
  if (Array.isArray(only.enum) && only.enum.length > 0) return { ...outline, enum: only.enum };
  return only.format === 'date' || only.format === 'date-time' ? { ...outline, format: only.format } : outline;
}

/** Any value may be, or may contain, a number with more digits than a double can hold. */
function typed(type: JsonType | undefined): JsonSchema {
  if (type === 'integer' || type === 'number') return { 'x-number': { type } };
  return { ...(type && { type }), 'x-exact': true };
}

function containsSecret(schemas: unknown[], root: JsonObject): boolean {
  const found = new Set(schemas);
  for (const node of found) {
    if (typeof node !== 'object' || node === null) continue;
    const { writeOnly, $ref } = node as JsonObject;
    if (writeOnly === true) return true;
    for (const next of [resolve($ref, root), ...Object.values(node as JsonObject)]) found.add(next);
  }
  return false;
}

function soleType(types: unknown[]): JsonType | undefined {
  const distinct = new Set(types);
  if (distinct.has('number')) distinct.delete('integer');
  return distinct.size === 1 ? TYPES.find((type) => distinct.has(type)) : undefined;
}
