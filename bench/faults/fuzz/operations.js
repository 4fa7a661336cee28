// Every operation that the server publishes: its id, the schema of its arguments, and how to send them.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { mcp2025, mcp2026, rest } from '../inputs/wire.js';

const ajv = new Ajv2020({ strict: false, validateFormats: false });
const jsonSchemaIn = (holder) => holder?.content?.['application/json']?.schema;

export async function publishedOperations({ server, send }) {
  const { reply: openApi } = await send({ method: 'GET', path: '/api/openapi.json' });
  const listing = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const { tools } = JSON.parse((await send({ ...mcp2025(server.key), body: listing })).bytes).result;

  const routes = Object.entries(openApi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, described]) => routeOf(method.toUpperCase(), path, described)),
  );
  const verbs = tools.flatMap(verbsOf).flatMap(({ tool, action, schema }) => {
    const { id, checkReply } = routes.find(({ id }) => id === [tool, action].filter(Boolean).join('_'));
    return Object.entries({ 'MCP 2025': mcp2025, 'MCP 2026': mcp2026 }).map(([transport, call]) => {
      const requestOf = (key, args, profile) => call(key, tool, { action, agent_profile: profile, ...args });
      return { id, transport, schema, checkReply, requestOf };
    });
  });
  return [...routes, ...verbs];
}

/** A tool's schema is flat. Its description says which fields each verb takes, as in `get(sr_ids, as_of?)`. */
function verbsOf({ name: tool, description, inputSchema }) {
  const { action: verbs, ...all } = inputSchema.properties;
  if (!verbs) return [{ tool, schema: inputSchema }];
  return verbs.enum.map((action) => {
    const fields = new RegExp(`^${action}\\((.*?)\\)`, 'm').exec(description)?.[1].match(/\w+\??/g) ?? [];
    const properties = Object.fromEntries(
      fields.map((field) => field.replace('?', '')).map((field) => [field, all[field]]),
    );
    return {
      tool,
      action,
      schema: { type: 'object', properties, required: fields.filter((field) => !field.endsWith('?')) },
    };
  });
}

function routeOf(method, template, { operationId: id, parameters, requestBody, responses }) {
  const named = parameters.filter(({ name }) => name);
  const body = jsonSchemaIn(requestBody);
  const schema = {
    type: 'object',
    properties: {
      ...Object.fromEntries(named.map((each) => [each.name, each.schema ?? jsonSchemaIn(each)])),
      ...body?.properties,
    },
    required: [...named.filter(({ required }) => required).map(({ name }) => name), ...(body?.required ?? [])],
  };
  const isReply = ajv.compile(jsonSchemaIn(responses[200]) ?? {});
  const checkReply = (reply) => (isReply(reply) ? undefined : ajv.errorsText(isReply.errors).replace(/\d+/g, 'N'));

  function requestOf(key, { idempotency_key, ...args }) {
    const path = template.replace('/api/v1', '').replace(/\{(\w+)\}/g, (_, field) => encode(args[field] ?? ''));
    const others = Object.entries(args).filter(([field]) => !template.includes(`{${field}}`));
    const query = others.flatMap(([field, value]) => [value].flat().map((item) => `${encode(field)}=${encode(item)}`));
    const request = body
      ? rest(key, `${method} ${path}`, Object.fromEntries(others))
      : rest(key, `${method} ${path}?${query.join('&')}`, requestBody && '{"n":1}\n');
    if (idempotency_key !== undefined) request.headers['idempotency-key'] = encode(idempotency_key);
    return request;
  }
  return { id, transport: 'REST', schema, checkReply, requestOf };
}

/** Half a surrogate pair goes as the bytes that a careless client would send. */
function encode(value) {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return text
    .split(/\p{Surrogate}/u)
    .map(encodeURIComponent)
    .join('%ED%A0%80');
}
