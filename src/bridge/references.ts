import { hasListReferenceForm, hasReferenceForm, importKindOf, localKeyOf } from '../core/files/standalone.js';
import { isJsonObject, parseExactJson, type JsonObject } from '../core/kernel/standalone.js';
import type { Folders } from './folders.js';
import type { Uploads } from './uploads.js';

export type Reference = JsonObject & { file: string };

/** An object with any other key is plain data, or a mistake that the server reports. */
export function isReference(value: unknown): value is Reference {
  return hasListReferenceForm(value) && typeof value.file === 'string';
}

/** Parses an object or array that was sent as a JSON string, as some clients do. */
export function structured(sent: unknown): unknown {
  return typeof sent === 'string' && /^\s*[[{]/.test(sent) ? (parseExactJson(sent) ?? sent) : sent;
}

async function uploaded(reference: Reference, uploads: Uploads): Promise<Reference> {
  return { ...reference, file: await uploads.add(reference.file) };
}

/**
 * Uploads the files that the parameters refer to. `typeOf` gives a parameter's declared type. Text is never parsed,
 * even if it looks like a file reference, and only a list can have the options of a table.
 */
export async function uploadParams(sent: unknown, uploads: Uploads, typeOf: (name: string) => Promise<unknown>) {
  const params = structured(sent);
  if (!isJsonObject(params)) return sent;
  const entries: [string, unknown][] = [];
  for (const [name, raw] of Object.entries(params)) {
    const value = structured(raw);
    const namesFile = async () =>
      hasReferenceForm(value)
        ? typeof raw !== 'string' || ((await typeOf(name)) ?? 'string') !== 'string'
        : (await typeOf(name)) === 'array';
    entries.push([name, isReference(value) && (await namesFile()) ? await uploaded(value, uploads) : raw]);
  }
  return Object.fromEntries(entries);
}

/** Uploads a script's code and inputs. The script still sees each input under the name that the agent gave it. */
export async function uploadScript(args: JsonObject, uploads: Uploads): Promise<JsonObject> {
  const [code, sent] = [structured(args.code), { ...args }];
  if (isReference(code)) sent.code = await uploaded(code, uploads);
  if (!args.inputs) return sent;

  const inputs: unknown[] = [];
  for (const item of [structured(args.inputs)].flat()) {
    const input = typeof item === 'string' ? { path: item } : item;
    const file = isJsonObject(input) ? (input.file ?? input.path) : undefined;
    inputs.push(typeof file === 'string' ? { path: file, ...(input as object), file: await uploads.add(file) } : item);
  }
  return { ...sent, inputs };
}

/** Uploads the file to import. A document's key comes from its local path, because the upload's path always differs. */
export async function uploadImport(args: JsonObject, uploads: Uploads, folders: Folders): Promise<JsonObject> {
  const reference =
    typeof args.file === 'string' && !isReference(structured(args.file)) ? { file: args.file } : structured(args.file);
  if (!isReference(reference)) return args;
  const path = await folders.readable(reference.file);
  const needsKey = importKindOf(path) !== 'rows' && (args.key ?? '') === '';
  return {
    ...args,
    ...(needsKey && { key: localKeyOf(path, folders.current) }),
    file: await uploaded(reference, uploads),
  };
}
