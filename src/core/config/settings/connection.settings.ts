import { IsArray, IsBoolean, IsIn, IsInt, IsNotEmpty, IsOptional, IsString, Matches, Min } from 'class-validator';
import type { FieldProblem } from '../../kernel/index.js';
import { Doc, Nested, Schema, Secret } from '../../schema/index.js';
import { Seconds } from './limits.settings.js';

const SecretMap = (key: string, value?: string) =>
  Schema({
    type: 'object',
    writeOnly: true,
    propertyNames: { pattern: key },
    additionalProperties: { type: 'string', pattern: value, writeOnly: true },
  });

const ENDPOINT = /^https?:\/\/[^\s/?#@]+(?:[/?][^\s#]*)?$/;

export class UpstreamAuth {
  @Doc('`client_credentials` gives all callers one token. With `per_user`, each person connects their own account.')
  @IsIn(['client_credentials', 'per_user'])
  type!: 'client_credentials' | 'per_user';

  @Doc("With `per_user`: the issuer's authorization endpoint. An MCP server's metadata can give both endpoints.")
  @IsOptional()
  @Matches(ENDPOINT)
  authorize_url?: string;

  @Doc("The issuer's token endpoint.")
  @IsOptional()
  @Matches(ENDPOINT)
  token_url?: string;

  @Doc("The client's id at the issuer.")
  @IsNotEmpty()
  client_id!: string;

  @Doc("The client's secret, or `${file:PATH}`. A public `per_user` client has none.")
  @IsOptional()
  @IsNotEmpty()
  @Secret()
  client_secret?: string;

  @Doc("With `per_user`: how the secret is sent, unless the issuer's metadata lists only the other way. Unset, `post`.")
  @IsOptional()
  @IsIn(['basic', 'post'])
  client_auth?: 'basic' | 'post';

  @Doc('The scopes to ask for.')
  @IsOptional()
  @IsArray()
  @IsString({ each: true })
  scopes?: string[];

  @Doc('More fields for the token request, such as `audience`. With `per_user`, for the authorization request.')
  @IsOptional()
  @Schema({ type: 'object', additionalProperties: { type: 'string' } })
  params?: Record<string, string>;
}

/**
 * An upstream service that units connect to. Its address and credentials are only in the settings, so no API call can
 * change them.
 */
export class Connection {
  @Doc('What is at the other end.')
  @IsIn(['postgres', 'mysql', 'http', 'mcp'])
  type!: 'postgres' | 'mysql' | 'http' | 'mcp';

  @Doc('A `postgres://` or `mysql://` URL, the base URL of an HTTP API, or the URL of an MCP server.')
  @IsOptional()
  @IsNotEmpty()
  @Secret()
  url?: string;

  @Doc('Sent with each request to an HTTP API or an MCP server. `${file:PATH}` is read for each.')
  @IsOptional()
  @SecretMap("^[\\w!#$%&'*+.^`|~-]+$", '^[\\t -~\\xa0-\\xff]*$')
  headers?: Record<string, string>;

  @Doc('Fetches a bearer token for an HTTP API or an MCP server, and renews it.')
  @IsOptional()
  @Nested(() => UpstreamAuth)
  auth?: UpstreamAuth;

  @Doc('Credentials that an HTTP API wants as a field. Each is sent only by the commands that name it.')
  @IsOptional()
  @SecretMap('.')
  secret_fields?: Record<string, string>;

  @Doc("Adds the upstream's own error text to a failure, as `upstream`. That text can quote data.")
  @IsBoolean()
  show_errors: boolean = false;

  @Doc('In place of `url`: the program that runs an MCP server as a child process.')
  @IsOptional()
  @IsNotEmpty()
  command?: string;

  @Doc("The child's arguments.")
  @IsOptional()
  @IsArray()
  @IsString({ each: true })
  args?: string[];

  @Doc("The child's environment variables.")
  @IsOptional()
  @SecretMap('^[^=]+$')
  env?: Record<string, string>;

  @Doc("The child's working folder.")
  @IsOptional()
  @IsNotEmpty()
  cwd?: string;

  @Seconds('How long one statement or request may take.')
  timeout_seconds: number = 60;

  @Doc('The size of one response from an HTTP API or an MCP server.')
  @IsInt()
  @Min(1)
  max_response_bytes: number = 16 * 1024 * 1024;

  @Doc('Connections to a database server.')
  @IsInt()
  @Min(1)
  pool_size: number = 4;
}

const TYPE_SPECIFIC_KEYS = ['url', 'headers', 'auth', 'secret_fields', 'command', 'args', 'env', 'cwd'] as const;
const CHILD_KEYS = ['command', 'args', 'env', 'cwd'];
const WEB_URL = { pattern: /^https?:\/\//i, expected: 'https://host/path' };
const TYPES = {
  postgres: { keys: ['url'], pattern: /^postgres(ql)?:\/\//, expected: 'postgres://user:password@host/database' },
  mysql: { keys: ['url'], pattern: /^(?:mysql|mariadb):\/\//, expected: 'mysql://user:password@host/database' },
  http: { keys: ['url', 'headers', 'auth', 'secret_fields'], ...WEB_URL },
  mcp: { keys: ['url', 'headers', 'auth'], ...WEB_URL },
};

/** Validates the combination of keys in each connection. The schema validates each key only by itself. */
export function connectionProblems(connections: Record<string, Connection>): FieldProblem[] {
  return Object.entries(connections).flatMap(([name, connection]) =>
    [...problemsOf(connection)].map((problem) => ({ ...problem, field: `connections.${name}.${problem.field}` })),
  );
}

function* problemsOf(connection: Connection): Generator<FieldProblem> {
  const { type, url, command, auth, headers = {} } = connection;
  const { keys, pattern, expected } = TYPES[type];
  const isChild = type === 'mcp' && command !== undefined;
  const allowed = isChild ? CHILD_KEYS : keys;
  for (const field of TYPE_SPECIFIC_KEYS) {
    if (connection[field] !== undefined && !allowed.includes(field)) yield { field, rule: 'not_applicable', allowed };
  }
  for (const field of ['url', 'args', 'env'] as const) {
    if (JSON.stringify(connection[field] ?? '').includes('${file:')) yield { field, rule: 'no_file_here' };
  }
  if (isChild) return;

  // A PostgreSQL URL may omit the host. Others may not.
  if (url === undefined) yield { field: 'url', rule: 'required' };
  else if (!pattern.test(url) || (type !== 'postgres' && !URL.canParse(url)))
    yield { field: 'url', rule: 'format', expected };
  if (!auth) return;
  yield* authProblems(auth, type);
  const rival = Object.keys(headers).find((name) => name.toLowerCase() === 'authorization');
  if (rival) yield { field: `headers.${rival}`, rule: 'not_applicable', allowed: ['auth'] };
}

function* authProblems(auth: UpstreamAuth, type: Connection['type']): Generator<FieldProblem> {
  const isShared = auth.type === 'client_credentials';
  const isDiscovered = !isShared && type === 'mcp' && (auth.authorize_url ?? auth.token_url) === undefined;
  const required = isDiscovered ? [] : (['token_url', isShared ? 'client_secret' : 'authorize_url'] as const);
  for (const key of required) if (auth[key] === undefined) yield { field: `auth.${key}`, rule: 'required' };
  for (const key of ['authorize_url', 'client_auth'] as const)
    if (isShared && auth[key] !== undefined) yield { field: `auth.${key}`, rule: 'not_applicable' };
  for (const key of ['authorize_url', 'token_url'] as const)
    if (auth[key] !== undefined && !URL.canParse(auth[key]))
      yield { field: `auth.${key}`, rule: 'format', expected: WEB_URL.expected };
}
