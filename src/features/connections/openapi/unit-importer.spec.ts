import fc from 'fast-check';
import { DtoShape } from '../../../core/schema/index.js';
import { signatureOf } from '../params.js';
import { UnitSpec } from '../unit.dto.js';
import { OpenApiDocument } from './document.js';
import { UnitImporter } from './unit-importer.js';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { 'application/json': { schema } } });
const query = (name, schema, more = {}) => ({ name, in: 'query', schema, ...more });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const list = (items) => ({ type: 'array', items });

const schemas = {
  Named: { required: ['id', 'name'], properties: { id: { ...integer, readOnly: true }, name: string } },
  Node: {
    allOf: [ref('Named'), ref('Node')],
    properties: {
      name: { maxLength: 9 },
      parent: ref('Node'),
      age: { type: ['integer', 'null'], minimum: 0, default: 1 },
      born: { anyOf: [{ type: 'string', format: 'date' }, { type: 'null' }] },
      kind: { type: 'string', nullable: true, enum: ['a', 2, null] },
      pin: { type: 'string', format: 'password', pattern: '(?i)x' },
      friends: list(ref('Named')),
    },
  },
};

/** Imports the paths, and checks that the server would take the result. */
function imported(paths, more = {}) {
  const importer = new UnitImporter(new OpenApiDocument({ paths, components: { schemas }, ...more }), 'api');
  const unit = JSON.parse(JSON.stringify(importer.unit));
  const { commands } = DtoShape.of(UnitSpec).parse(unit, { nesting_depth: 32, batch_items: 100 });
  for (const { params } of Object.values(commands)) signatureOf(params);
  return { ...importer, commands: unit.commands };
}
const only = (operation, method = 'get') => imported({ '/a': { [method]: operation } }).commands[`${method}_a`];

it('flattens allOf, nullable types and cycles', () => {
  expect(only({ requestBody: json(ref('Node')) }, 'post').params).toEqual({
    name: { type: 'string', max: 9, required: true },
    parent: {
      type: 'object',
      secret: true,
      schema: expect.objectContaining({
        required: ['name'],
        properties: expect.objectContaining({
          age: { type: ['integer', 'null'], minimum: 0 },
          parent: { type: 'object', required: ['name'], properties: { name: { type: 'string', maxLength: 9 } } },
        }),
      }),
    },
    age: { type: 'integer', min: 0, nullable: true },
    born: { type: 'date', nullable: true },
    kind: { type: 'enum', values: ['a', '2'], nullable: true },
    pin: { type: 'string', secret: true },
    friends: { type: 'rows', fields: { name: { type: 'string', required: true } } },
  });
});

it('takes a body whole where parameters would lose something', () => {
  for (const schema of [{ oneOf: [ref('Named'), ref('Node')] }, { type: 'object' }]) {
    expect(only({ requestBody: json(schema) }, 'put')).toMatchObject({
      params: { body: { type: 'object' } },
      http: { json: '{body}' },
    });
  }
});

it('gives every command and parameter a name of its own', () => {
  const { commands } = imported({
    '/a/{item.id}/{id}': {
      parameters: [{ name: 'id', in: 'path', schema: string }, query('id', string)],
      get: { operationId: 'crème/get one', parameters: [{ name: 'id', in: 'path', schema: integer }] },
      put: { operationId: 'Creme_get_one' },
      post: { operationId: '获取' },
      delete: { operationId: '__proto__' },
    },
  });
  expect(Object.keys(commands)).toEqual(['creme_get_one', 'Creme_get_one_2', 'post_a_item_id_id', 'proto']);
  expect(commands.creme_get_one).toMatchObject({
    params: { id: { type: 'integer' }, id_2: string, item_id: { required: true } },
    http: { path: '/a/{item_id}/{id}', query: { id: '{id_2}' } },
  });
});

it('keeps the styles of query parameters', () => {
  const parameters = [
    query('a', list(string)),
    query('b', list(integer), { explode: false }),
    query('c', list(string), { style: 'pipeDelimited' }),
    query('d', { properties: { x: string } }, { style: 'deepObject' }),
  ];
  expect(only({ parameters }).http.query).toEqual({ a: '{a}', b: '{b|,}', c: '{c||}', 'd[x]': '{d_x}' });
});

it.each([
  [
    [query('pageToken', string)],
    { items: list({}), nextPageToken: string },
    { by: 'cursor', param: 'pageToken', next: 'nextPageToken' },
  ],
  [[query('cursor', string)], {}, { by: 'cursor', param: 'cursor', next: 'next_cursor' }],
  [[query('page', integer)], { results: list({}), next: string }, { by: 'link', next: 'next' }],
  [[query('page', { ...integer, default: 0 })], { items: list({}) }, { by: 'page', start: 0 }],
  [[query('offset', integer)], { items: list({}) }, { by: 'offset' }],
  [[query('offset', integer)], { included: list({}), data: list({}) }, { by: 'offset', table: 'data' }],
  [[query('page', integer)], { text: string }, undefined],
  [
    [query('starting_after', string)],
    { data: list({}), has_more: { type: 'boolean' } },
    { by: 'cursor', param: 'starting_after', next: 'data.-1.id', more: 'has_more' },
  ],
  [[query('page', string)], { data: list({}), next_page: string }, { by: 'cursor', param: 'page', next: 'next_page' }],
  [[query('$skip', integer)], { value: list({}), '@odata.nextLink': string }, { by: 'link', next: '@odata.nextLink' }],
  [
    [query('page', integer)],
    { droplets: list({}), links: { properties: { pages: { properties: { prev: string, next: string } } } } },
    { by: 'link', next: 'links.pages.next' },
  ],
  [[query('startAt', integer), query('maxResults', integer)], { issues: list({}) }, { by: 'offset', param: 'startAt' }],
  [
    [query('page[number]', integer)],
    { data: list({}), meta: { properties: { total_pages: integer } } },
    { by: 'page', param: 'page[number]', start: 1, pages: 'meta.total_pages' },
  ],
  [[query('after', string), query('start', integer)], { events: list({ properties: { id: string } }) }, undefined],
])('finds the paging of %j', (parameters, properties, paging) => {
  expect(only({ parameters, responses: { 200: json({ properties }) } }).http.paging).toEqual(paging);
});

it('declares a list in an envelope', () => {
  const schema = { properties: { data: { properties: { pets: list(ref('Node')) } } } };
  expect(only({ responses: { '2XX': json(schema) } }).http.tables).toEqual({ pets: 'data.pets' });
});

it('says what it leaves out, and why', () => {
  const { commands, skipped, narrowed } = imported({
    '/a': {
      get: { parameters: [{ name: 'theme', in: 'cookie' }] },
      post: { requestBody: { content: { 'multipart/mixed': {} } } },
      put: { requestBody: json({ $ref: 'other.yaml#/A' }) },
      patch: { requestBody: json(ref('Gone')) },
      delete: { servers: [{ url: 'https://other.test' }] },
      trace: {},
    },
    '/loop': { $ref: '#/paths/~1loop' },
    '/../up': { get: {} },
    '/logo': { get: { responses: { 302: {} } } },
  });
  expect(Object.keys(commands)).toEqual(['get_a']);
  expect(narrowed).toEqual([{ operation: 'GET /a', cause: 'a parameter is in the cookie', detail: 'theme' }]);
  const causes = [
    'itself',
    'multipart',
    'another file',
    'leads nowhere',
    'server of its own',
    'method',
    'http.path',
    'redirect',
  ];
  expect(skipped.map(({ cause }) => cause)).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

it('leaves credentials to the connection', () => {
  const { connection, commands } = imported(
    { '/a': { get: { parameters: [{ name: 'x-key', in: 'header', required: true }] } } },
    {
      servers: [{ url: 'https://{region}.api.test/v1/', variables: { region: { default: 'eu' } } }],
      components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
    },
  );
  expect(connection.entry).toEqual({
    type: 'http',
    url: 'https://eu.api.test/v1',
    headers: { 'X-Key': '${env:API_X_KEY}' },
  });
  expect(commands.get_a.params).toBeUndefined();
});

it('reports paging that it did not wire', () => {
  const { narrowed } = imported({ '/a': { get: { parameters: [query('marker', string)] } } });
  expect(narrowed).toEqual([{ operation: 'GET /a', cause: expect.stringContaining('not wired'), detail: 'marker' }]);
});

it('nests forms, takes files and gives files', () => {
  const properties = {
    tags: list(string),
    owner: ref('Named'),
    extra: ref('Named'),
    scan: { type: 'string', format: 'binary' },
  };
  const encoding = { owner: { style: 'deepObject' } };
  const requestBody = { content: { 'multipart/form-data': { schema: { required: ['scan'], properties }, encoding } } };
  expect(only({ requestBody, responses: { 200: { content: { 'application/pdf': {} } } } }, 'post').http).toMatchObject({
    multipart: { tags: '{tags}', owner: '{owner[]}', extra: '{extra}' },
    files: { scan: { required: true } },
    download: true,
  });
});

it("lets a subtype's fields pass under a discriminator", () => {
  const Pet = { discriminator: { propertyName: 'kind' }, required: ['kind'], properties: { kind: string } };
  const Cat = { allOf: [ref('Pet'), { properties: { lives: integer } }] };
  const { commands } = imported(
    { '/a': { post: { requestBody: json(ref('Pet')) }, put: { requestBody: json(ref('Cat')) } } },
    { components: { schemas: { Pet, Cat } } },
  );
  const body = { kind: 'Cat', lives: 9 };
  const signature = signatureOf(commands.post_a.params);

  expect(signature.read({ body }, undefined, { nesting_depth: 32, batch_items: 100 })).toEqual({ body });
  expect(JSON.stringify(signature.published)).toContain('lives');
  expect(Object.keys(commands.put_a.params)).toEqual(['kind', 'lives']);
});

it('turns client credentials into auth, and a flag for success into ok_if', () => {
  const flag = (value) => json({ properties: { fine: { type: 'boolean', enum: [value] } } });
  const { connection, commands } = imported(
    { '/a': { get: { security: [{ oauth: ['read'] }], responses: { 200: flag(true), default: flag(false) } } } },
    {
      servers: [{ url: 'https://api.test/v1' }],
      components: {
        securitySchemes: { oauth: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } } },
      },
    },
  );
  expect(connection.entry.auth).toMatchObject({ token_url: 'https://api.test/token', scopes: ['read'] });
  expect(commands.get_a.http.ok_if).toEqual({ fine: true });
});

it('makes a valid command of any operation, or reports it', () => {
  const keyword = fc.constantFrom(
    'type',
    'items',
    'properties',
    'allOf',
    'oneOf',
    'enum',
    'required',
    'pattern',
    'minLength',
    'maxItems',
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<unknown>('string', 'array', 'object', null, true, -1.5, string, ref('Node')),
      fc.array(tie('schema'), { maxLength: 2 }),
      fc.dictionary(keyword, tie('schema'), { maxKeys: 4, noNullPrototype: true }),
    ),
  }));
  const parameter = fc.record({ name: fc.string(), in: fc.constantFrom('query', 'header', 'path'), schema });
  const property = fc.property(fc.array(parameter, { maxLength: 3 }), schema, (parameters, body) => {
    const { commands, skipped } = imported({
      '/a': { post: { parameters, requestBody: json(body), responses: { 200: json(body) } } },
    });
    expect(Object.keys(commands).length + skipped.length).toBe(1);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
