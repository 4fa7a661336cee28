import { isJsonObject, NAME, type FieldProblem } from '../../../core/kernel/index.js';
import type { CommandSpec } from '../unit.dto.js';
import { soleSlotOf } from './fields.js';
import type { HttpSpec } from './http.dto.js';
import { DOT_SEGMENT, HEADER_VALUE } from './request.js';
import { parseTemplate, slotsOf, soleParamOf } from './template.js';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** These headers control the routing or framing of a request, so a unit cannot set them. */
export const RESERVED_HEADER = /^(?:host|connection|upgrade|expect|te|trailer|content-length|[a-z]+-encoding)$/i;

export const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS', 'QUERY'];

type Params = NonNullable<CommandSpec['params']>;
type Located = [field: string, value: unknown];

export function readsByDefault({ method = 'GET' }: HttpSpec): boolean {
  return SAFE_METHODS.includes(method);
}

/** Validates the rules of an HTTP command that its schema cannot express. Field paths are relative to the command. */
export function httpProblems({ http, sql, require_rows, effect, params = {} }: CommandSpec): FieldProblem[] {
  if (sql !== undefined) return [{ field: 'sql', rule: 'not_applicable', allowed: ['http'] }];
  if (require_rows !== undefined) return [{ field: 'require_rows', rule: 'not_applicable', allowed: ['http.ok_if'] }];
  if (!http) return [{ field: 'http', rule: 'required' }];
  const reads = effect === undefined ? readsByDefault(http) : effect === 'read';
  return [
    ...templateProblems(http, params),
    ...pathProblems(http.path, params),
    ...headerProblems(http.headers ?? {}),
    ...secretFieldProblems(http),
    ...methodProblems(http, reads),
    ...pagingProblems(http, reads),
    ...Object.keys(http.tables ?? {})
      .filter((name) => !NAME.test(name))
      .map((name) => ({ field: `http.tables.${name}`, rule: 'pattern', expected: NAME.source })),
  ];
}

function* templateProblems(http: HttpSpec, params: Params): Generator<FieldProblem> {
  const { path, query, headers, json, form, multipart, text } = http;
  const allowed = Object.keys(params);
  const unused = new Set(allowed);
  for (const [field, value] of walk('http', { path, query, headers, json, form, multipart, text })) {
    // Without quotes, YAML reads {name} as a map with one empty key.
    const [key = '', ...others] = isJsonObject(value) ? Object.keys(value) : [];
    if (isJsonObject(value) && others.length === 0 && value[key] === null && allowed.includes(key)) {
      yield { field, rule: 'format', expected: `'{${key}}', with the quotes` };
    }
    if (typeof value !== 'string') continue;
    if (!parseTemplate(value)) yield { field, rule: 'format', expected: '{name}, or {{ and }} for plain braces' };
    for (const { param, spread } of slotsOf(value)) {
      unused.delete(param);
      if (spread && !(/^http\.(?:query|form|multipart)\./.test(field) && soleSlotOf(value))) {
        yield {
          field,
          rule: 'format',
          expected: `{${param}}, because only a whole value of query, form or multipart can spread`,
        };
      }
      const isWholeJsonValue = field.startsWith('http.json') && soleParamOf(value) === param;
      if (!allowed.includes(param)) yield { field, rule: 'unknown_param', allowed };
      else if (params[param]?.type === 'rows' && !isWholeJsonValue) yield { field, rule: 'rows_only_in_json' };
    }
  }
  // An unused parameter is rejected. A filter that is accepted but never sent would silently widen the request.
  for (const param of unused) yield { field: `params.${param}`, rule: 'unused_param' };
}

function* walk(field: string, value: unknown): Generator<Located> {
  yield [field, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) yield* walk(`${field}.${key}`, inner);
}

function* pathProblems(path: string, params: Params): Generator<FieldProblem> {
  const segments = path.split('/');
  const hasDotSegment = segments.some((segment) => segment !== '' && DOT_SEGMENT.test(segment));
  if (!/^\/[^?#\\\p{Cc}]*$/u.test(path) || hasDotSegment || !segments.every(parseTemplate)) {
    yield { field: 'http.path', rule: 'format', expected: '/a/{path}, with no host, query or ".."' };
  }
  for (const { param } of slotsOf(path)) {
    const spec = params[param];
    if (spec && !spec.required && spec.default === undefined && !spec.from_caller) {
      yield { field: `params.${param}.required`, rule: 'required' };
    }
  }
}

function* headerProblems(headers: Record<string, string>): Generator<FieldProblem> {
  for (const [name, value] of Object.entries(headers)) {
    const field = `http.headers.${name}`;
    if (RESERVED_HEADER.test(name)) yield { field, rule: 'not_applicable' };
    else if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) {
      yield { field, rule: 'format', expected: 'a header in printable ASCII' };
    }
  }
}

function* methodProblems(http: HttpSpec, reads: boolean): Generator<FieldProblem> {
  if (reads && !readsByDefault(http) && http.method !== 'POST') {
    yield { field: 'http.method', rule: 'enum', allowed: ['GET', 'HEAD', 'POST'] };
  }
  const { method = 'GET', json, form, multipart, files, text, upload } = http;
  const bodies = Object.entries({
    json,
    form,
    multipart: multipart ?? files,
    text,
    upload: upload === true ? upload : undefined,
  });
  const [first, second] = bodies.flatMap(([key, body]) => (body === undefined ? [] : key));
  if (second) yield { field: `http.${second}`, rule: 'not_applicable', allowed: [first] };
  if (first && (method === 'GET' || method === 'HEAD')) {
    yield { field: 'http.method', rule: 'enum', allowed: ['POST', 'PUT', 'PATCH', 'DELETE'] };
  }
}

function* secretFieldProblems({ secret_fields = {}, json, form, multipart }: HttpSpec): Generator<FieldProblem> {
  for (const [name, place] of Object.entries(secret_fields)) {
    const isSendable =
      place === 'header'
        ? HEADER_NAME.test(name) && !RESERVED_HEADER.test(name)
        : place === 'query' || isJsonObject(json ?? form ?? multipart);
    if (!isSendable) yield { field: `http.secret_fields.${name}`, rule: 'not_applicable' };
  }
}

function* pagingProblems({ paging, json, form, tables, download }: HttpSpec, reads: boolean): Generator<FieldProblem> {
  if (!paging) return;
  if (download) yield { field: 'http.paging', rule: 'not_applicable' };
  if (!reads) yield { field: 'http.paging', rule: 'only_for_reading' };
  if (paging.in === 'body' && !form && !isJsonObject(json))
    yield { field: 'http.json', rule: 'type', expected: 'object' };
  if (tables && paging.table !== undefined && !Object.hasOwn(tables, paging.table)) {
    yield { field: 'http.paging.table', rule: 'enum', allowed: Object.keys(tables) };
  }
  const inapplicableKeys = {
    cursor: ['start', 'pages'],
    link: ['param', 'in', 'start', 'pages'],
    page: ['next'],
    offset: ['next', 'pages'],
  } as const;
  for (const key of inapplicableKeys[paging.by]) {
    if (paging[key] !== undefined) yield { field: `http.paging.${key}`, rule: 'not_applicable' };
  }
}
