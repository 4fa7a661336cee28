import { matchesPattern, SetupError, type JsonObject } from '../../../core/kernel/index.js';
import { SAFE_METHODS } from '../http/http-problems.js';
import { plainName } from '../http/unique-names.js';
import { listOf, objectOf, stringOf, Unsupported, type OpenApiDocument } from './document.js';

const OPERATION_KEY = /^(?:get|head|post|put|patch|delete|options|trace|query)$/i;

export interface Operation {
  readonly method: string;
  readonly path: string;
  /** As `GET /path`. */
  readonly label: string;
  readonly item: JsonObject;
  readonly node: JsonObject;
}

export interface Omission {
  readonly operation: string;
  readonly cause: string;
  readonly detail?: string;
}

export interface Selection {
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  readonly readOnly?: boolean;
}

/** Runs a step, and records why it could not be done. */
export function attempt(operation: string, omissions: Omission[], step: () => void): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    omissions.push({ operation, cause: error.message, detail: error.detail });
  }
}

/** An operation or a path that cannot be read goes into `skipped`. */
export function operationsOf(document: OpenApiDocument, skipped: Omission[]): Operation[] {
  const operations: Operation[] = [];
  const addPath = (path: string, item: JsonObject) => {
    const standard = Object.entries(item).filter(([key]) => OPERATION_KEY.test(key));
    for (const [key, node] of [...standard, ...Object.entries(objectOf(item.additionalOperations))]) {
      const [method, label] = [key.toUpperCase(), `${key.toUpperCase()} ${path}`];
      attempt(label, skipped, () => operations.push({ method, path, label, item, node: document.resolve(node) }));
    }
  };
  attempt('paths', skipped, () => {
    for (const [path, item] of Object.entries(document.resolve(document.root.paths))) {
      if (path.startsWith('x-')) continue;
      attempt(path, skipped, () => {
        addPath(path, document.resolve(item));
      });
    }
  });
  return operations;
}

/** A pattern that matches nothing is refused, because a misspelt `--exclude` would keep what it should remove. */
export function select(operations: Operation[], { include = [], exclude = [], readOnly }: Selection): Operation[] {
  const unmatched = [...include, ...exclude].find((pattern) => !operations.some((one) => matches(one, pattern)));
  if (unmatched !== undefined) throw new SetupError(`No operation has the tag, path or id "${unmatched}".`);
  return operations.filter(
    (one) =>
      (include.length === 0 || include.some((pattern) => matches(one, pattern))) &&
      !exclude.some((pattern) => matches(one, pattern)) &&
      (!readOnly || SAFE_METHODS.includes(one.method)),
  );
}

/** A path also matches the paths below it. */
function matches({ path, node }: Operation, written: string): boolean {
  const pattern = written.toLowerCase();
  const id = stringOf(node.operationId) ?? '';
  const names = [path, id, plainName(id), ...listOf(node.tags).map(String)];
  return (
    names.some((name) => matchesPattern(pattern, name.toLowerCase())) ||
    matchesPattern(`${pattern.replace(/\/$/, '')}/*`, path.toLowerCase())
  );
}

/** An operation's parameter overrides that of its path. */
export function parametersOf(document: OpenApiDocument, { path, item, node }: Operation): JsonObject[] {
  const byPlace = new Map<string, JsonObject>();
  for (const reference of [...listOf(item.parameters), ...listOf(node.parameters)]) {
    const parameter = document.resolve(reference);
    const { name, in: place } = parameter;
    if (name === undefined) throw new Unsupported('a parameter has no name');
    if (place === 'path' && !path.includes(`{${String(parameter.name)}}`)) continue;
    const key = `${String(place)}:${String(parameter.name)}`;
    byPlace.set(place === 'header' ? key.toLowerCase() : key, parameter);
  }
  return [...byPlace.values()];
}
