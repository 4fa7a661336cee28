import type { ErrorObject } from 'ajv';
import type { ValidationError } from 'class-validator';
import type { FieldProblem } from '../kernel/index.js';
import { joinPath, type JsonSchema } from './json-schema.js';

interface AjvParams {
  missingProperty?: string;
  additionalProperty?: string;
  propertyName?: string;
  allowedValues?: unknown[];
  limit?: number;
  type?: string | string[];
  pattern?: string;
}

export function problemOfAjv(error: ErrorObject, root: string): FieldProblem {
  const params = error.params as AjvParams;
  const keys = error.instancePath.split('/').slice(1);
  const named = params.missingProperty ?? params.additionalProperty ?? params.propertyName ?? error.propertyName;
  const path = keys.reduce((parent, key) => joinPath(parent, key.replaceAll('~1', '/').replaceAll('~0', '~')), root);
  const field = named === undefined ? path : joinPath(path, named.slice(0, 200));

  switch (error.keyword) {
    case 'additionalProperties':
      return { field, rule: 'unknown_field', allowed: unscopedFields(error.parentSchema ?? {}) };
    case 'enum':
      return { field, rule: 'enum', allowed: params.allowedValues };
    case 'type':
      return { field, rule: 'type', expected: String(params.type) };
    case 'pattern':
      return { field, rule: 'pattern', expected: params.pattern };
    case 'uniqueItems':
      return { field, rule: 'unique' };
    default: {
      const bound = /^(max|min)/.exec(error.keyword)?.[1];
      return { field, rule: bound ?? snakeCase(error.keyword), limit: params.limit };
    }
  }
}

/** Fields that need a scope are not listed, because the caller may not have that scope. */
export function unscopedFields(schema: JsonSchema): string[] {
  // Another server's schema may hold null under a name that Ajv skips.
  const fields = Object.entries<JsonSchema | null>(schema.properties ?? {});
  return fields.flatMap(([name, field]) => (field?.['x-scope'] ? [] : [name]));
}

export function problemsOfClassValidator(errors: ValidationError[], root: string): FieldProblem[] {
  return errors.flatMap((error) => {
    const field = joinPath(root, error.property);
    const own = Object.keys(error.constraints ?? {}).map((name) => ({ field, rule: snakeCase(name) }));
    return [...own, ...problemsOfClassValidator(error.children ?? [], field)];
  });
}

function snakeCase(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, '$1_$2').toLowerCase();
}

/** A problem as a phrase, for people who edit files. Agents get the fields themselves. */
export function describeProblem({ rule, limit, allowed, expected }: FieldProblem): string {
  const phrases: Record<string, string> = {
    required: 'is required',
    unknown_field: `is not a known key (known: ${allowed?.join(', ') ?? 'none'})`,
    enum: `must be one of ${allowed?.join(', ') ?? 'the allowed values'}`,
    type: `must be of type ${expected}`,
    pattern: `must match ${expected}`,
    pattern_too_costly: `takes too many steps to check against ${expected}`,
    precision: 'has more digits than can be kept',
    format: `must be written as ${expected}`,
    max: `is over the limit of ${limit}`,
    min: `is under the minimum of ${limit}`,
    not_applicable: `does not apply here${allowed ? ` (these do: ${allowed.join(', ')})` : ''}`,
    name_taken: `is taken by ${expected}, and letter case does not tell names apart`,
    unknown_connection: `is not under connections in the settings (known: ${allowed?.length ? allowed.join(', ') : 'none'})`,
    undeclared_param: `uses ${expected}, which is not declared under params`,
    unused_param: 'is declared but never used',
    one_rows_param: 'is a second parameter of type rows, and a command can have one',
    one_statement: 'must be a single statement',
    named_placeholders: 'must write a parameter as :name, not as $1 or ?',
    unclosed_quote: 'has a quote or a comment that is never closed',
    statement_kind: `cannot be a ${expected} statement`,
    no_keyword:
      'must start with a keyword, such as SELECT. A parameter is always a value: to let agents write SQL, set explore: true',
    executable_comment: 'has a comment that starts with /*!, which the server would run',
    list_as_text: `uses the list ${expected} as one text. Write IN (:${expected})`,
    unsupported_keyword: `is not a keyword that Purser checks (these are: ${allowed?.join(', ')})`,
    no_file_here: 'cannot read ${file:…}. Only headers, secret_fields and auth can',
    undeclared_input: `uses ${expected}, which is not declared under inputs`,
    input_in_text: `uses ${expected} inside a text, so that input must be one plain value that is required or has a default`,
    cycle: 'waits for steps that wait for each other',
    blank: 'must not be blank',
    padded: 'must not start or end with a space or an invisible character',
    needs_setting: `needs ${expected} in the settings`,
    masked: 'is masked, as in a reply or an export. Give the whole value',
    unique: 'must not repeat',
    text: 'holds a NUL or a broken character',
  };
  return phrases[rule] ?? `breaks the rule "${rule}"${allowed ? ` (allowed: ${allowed.join(', ')})` : ''}`;
}
