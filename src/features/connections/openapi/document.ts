import { unescape } from 'node:querystring';
import { isJsonObject, type JsonObject } from '../../../core/kernel/index.js';

/** Explains why an operation, or a part of one, cannot be imported. */
export class Unsupported extends Error {
  /** The report groups by the message, so a name or a reference belongs in `detail`. */
  constructor(
    message: string,
    readonly detail?: string,
  ) {
    super(message);
  }
}

/** The key of the object that stands in for a file that was not read. Its value is the reason. */
export const UNREAD_FILE = 'x-purser-unread';

/** Real documents are often invalid, so these helpers accept a value of any type. */
export const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Returns the first paragraph on one line, without markup. Every word costs an agent tokens. */
export function briefOf(value: unknown, maxLength = 300): string | undefined {
  const [paragraph = ''] = (stringOf(value) ?? '').trim().split(/\n\s*\n|<\/p>/, 1);
  const line = paragraph
    .slice(0, 10 * maxLength)
    .replace(/<\/?(?:p|a|code|em|strong|b|br)\b[^<>]*>|\[([^[\]]*)\]\([^()\s]*\)/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
  return (
    (line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line).replace(/[\0\p{Surrogate}]/gu, '') ||
    undefined
  );
}

/** An OpenAPI 3 document, with its other files already bundled into it. */
export class OpenApiDocument {
  constructor(readonly root: JsonObject) {}

  /** Follows a node's `$ref`, if it has one. Keys next to a `$ref` override those of its target. */
  resolve(node: unknown): JsonObject {
    const followed = new Set<string>();
    let current = objectOf(node);
    while (typeof current.$ref === 'string') {
      const { $ref, ...beside } = current;
      if (followed.has($ref)) throw new Unsupported('a reference leads only to itself', $ref);
      followed.add($ref);
      current = { ...this.target($ref), ...beside };
    }
    assertRead(current);
    return current;
  }

  target(reference: string): JsonObject {
    if (!reference.startsWith('#')) throw new Unsupported('a reference to another file leads nowhere', reference);
    const node = this.find(reference);
    if (node === undefined) throw new Unsupported('a reference leads nowhere', reference);
    return objectOf(node);
  }

  find(reference: string): unknown {
    let node: unknown = reference.startsWith('#/') ? this.root : undefined;
    for (const token of unescape(reference).split('/').slice(1)) {
      const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
      node = typeof node === 'object' && node && Object.hasOwn(node, key) ? (node as JsonObject)[key] : undefined;
    }
    return node;
  }
}

export function assertRead(node: JsonObject): void {
  if (UNREAD_FILE in node) throw new Unsupported(String(node[UNREAD_FILE]), stringOf(node.title));
}
