import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { readTextFile } from '../../../core/config/index.js';
import { messageOf, SetupError, tryParseJson, type JsonObject } from '../../../core/kernel/index.js';
import { objectOf, OpenApiDocument, UNREAD_FILE } from './document.js';

const OTHER_FILE = /\$ref["']?\s*:\s*["']?[^#"'\s]/;

/** Reads OpenAPI 3 or Swagger 2.0, with the local files that it refers to. It never fetches. */
export async function loadDocument(file: string): Promise<OpenApiDocument> {
  const text = readTextFile(file);
  let root = objectOf(await parseText(text, file));
  // Without quotes, YAML reads 3.0 as the number 3.
  const isSwagger = /^2(?:\.0)?$/.test(String(root.swagger));
  if (!isSwagger && !/^3(?:\.[0-2](?:\..*)?)?$/.test(String(root.openapi))) {
    const version = String(root.openapi ?? root.swagger);
    throw new SetupError(`${file} is neither OpenAPI 3.0 to 3.2 nor Swagger 2.0: its version is ${version}.`);
  }
  if (OTHER_FILE.test(text)) root = await bundle(root, realpathSync(file));
  return new OpenApiDocument(isSwagger ? await upgrade(root, file) : root);
}

/** `js-yaml` is used here because it is several times faster than `yaml`, and vendors' documents have megabytes. */
async function parseText(text: string, file: string): Promise<unknown> {
  const json = tryParseJson(text);
  if (json !== undefined) return json;
  const { load, CORE_SCHEMA, mergeTag } = await import('js-yaml');
  try {
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true });
  } catch (error) {
    const { reason = messageOf(error), mark } = error as { reason?: string; mark?: { line: number } };
    throw new SetupError(`${file} is neither JSON nor YAML: ${reason}${mark ? ` at line ${mark.line + 1}` : ''}`);
  }
}

/** A file that cannot be read affects only the operations that refer to it. */
async function bundle(root: JsonObject, file: string): Promise<JsonObject> {
  const { $RefParser, JSONParserErrorGroup } = await import('@apidevtools/json-schema-ref-parser');
  const folder = dirname(file);
  const read = async ({ url }: { url: string }): Promise<string> => {
    const isRemote = /^[a-z][\w+.-]+:/i.test(url);
    const unread = (reason: string) =>
      JSON.stringify({ [UNREAD_FILE]: reason, title: isRemote ? url : relative(folder, unescape(url)) });
    if (isRemote) return unread('it refers to a URL, and nothing is fetched');
    try {
      const path = realpathSync(resolve(unescape(url)));
      const inside = relative(folder, path);
      if (inside.split(sep)[0] === '..' || isAbsolute(inside))
        return unread("it refers to a file outside the document's folder");
      return JSON.stringify(await parseText(readTextFile(path), path));
    } catch {
      return unread('it refers to a file that cannot be read as JSON or YAML');
    }
  };
  const parser = new $RefParser();
  try {
    await parser.bundle(file, root, {
      continueOnError: true,
      resolve: { file: false, http: false, local: { order: 1, canRead: true, read } },
      parse: { json: { canParse: true } },
    });
  } catch (error) {
    // A reference that leads nowhere stays as it is, and is reported where it is used.
    if (!(error instanceof JSONParserErrorGroup)) throw new SetupError(`${file}: ${messageOf(error)}`);
  }
  return objectOf(parser.schema);
}

async function upgrade(swagger: JsonObject, file: string): Promise<JsonObject> {
  const { default: converter } = await import('swagger2openapi');
  const options = { patch: true, warnOnly: true, anchors: true, refSiblings: 'preserve' as const };
  try {
    return objectOf((await converter.convertObj({ ...swagger, swagger: '2.0' } as never, options)).openapi);
  } catch (error) {
    throw new SetupError(`${file} cannot be read as Swagger 2.0: ${messageOf(error)}`);
  }
}
