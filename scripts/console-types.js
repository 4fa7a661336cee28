// Turns the OpenAPI document into the console's table of routes and its types.

const SCALARS = { string: 'string', integer: 'number', number: 'number', boolean: 'boolean', null: 'null' };

function typeOf(schema = {}) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' | ');
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.type === 'array') return `(${typeOf(schema.items)})[]`;
  if (schema.type !== 'object') return SCALARS[schema.type] ?? 'unknown';

  const fields = Object.entries(schema.properties ?? {}).map(
    ([name, field]) => `${JSON.stringify(name)}${schema.required?.includes(name) ? '' : '?'}: ${typeOf(field)}`,
  );
  if (fields.length > 0) return `{ ${fields.join('; ')} }`;
  const values = schema.additionalProperties;
  return `Record<string, ${values === false ? 'never' : typeOf(values === true ? {} : values)}>`;
}

/** An operation's arguments as one object, wherever each of them travels. */
function inputOf({ parameters = [], requestBody }) {
  const body = requestBody?.content['application/json']?.schema ?? {};
  const own = parameters.filter((parameter) => parameter.name);
  const schemaOf = ({ schema, content }) => schema ?? content['application/json'].schema;
  return {
    type: 'object',
    properties: {
      ...Object.fromEntries(own.map((parameter) => [parameter.name, schemaOf(parameter)])),
      ...body.properties,
    },
    required: [...own.filter(({ required }) => required).map(({ name }) => name), ...(body.required ?? [])],
    additionalProperties: false,
  };
}

export function consoleTypes({ paths, components }) {
  const operations = Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })),
    )
    .sort((a, b) => (a.operationId < b.operationId ? -1 : 1));
  const replyOf = ({ responses }) => typeOf(responses[200].content['application/json']?.schema);
  return [
    '// Generated from the OpenAPI document by `npm run generate`.',
    `export type ErrorCode = ${typeOf(components.schemas.Failure.properties.error)};`,
    'export const ROUTES = {',
    ...operations.map(({ operationId, method, path }) => `  ${operationId}: '${method.toUpperCase()} ${path}',`),
    '} as const;',
    'export interface Operations {',
    ...operations.map(
      (it) => `  ${it.operationId}: {\n    input: ${typeOf(inputOf(it))};\n    reply: ${replyOf(it)};\n  };`,
    ),
    '}\n',
  ].join('\n');
}
