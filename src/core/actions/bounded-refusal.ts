import { jsonBytes, sha256, type JsonObject, type Subject } from '../kernel/index.js';

const MAX_NAME_BYTES = 200;
const KEPT_CHARACTERS = 40;
const MAX_FIELD_BYTES = 1200;

/** Shortens the names that a refused caller chose. `target` stays whole if it decides who may see the event. */
export function boundedSubject(subject: Subject, concealed: boolean): Subject {
  const shorten = (name: string) =>
    `${name.slice(0, KEPT_CHARACTERS)}… (${Buffer.byteLength(name)} bytes, sha256 ${sha256(name)})`;
  const isLong = (key: string, value: unknown): value is string =>
    typeof value === 'string' && Buffer.byteLength(value) > MAX_NAME_BYTES && (concealed || key !== 'target');
  return Object.fromEntries(
    Object.entries(subject).map(([key, value]) => [key, isLong(key, value) ? shorten(value) : value]),
  );
}

/** Replaces each large field, such as `params`, with its size and hash. */
export function boundedData(data: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => {
      const bytes = value === undefined ? 0 : jsonBytes(value);
      return [key, bytes > MAX_FIELD_BYTES ? { bytes, sha256: sha256(JSON.stringify(value)) } : value];
    }),
  );
}
