import type { UpstreamAuth } from '../../../core/config/index.js';
import type { JsonObject } from '../../../core/kernel/index.js';
import { listOf, objectOf, stringOf, type OpenApiDocument } from './document.js';
import { attempt, parametersOf, type Operation } from './operations.js';

const UNKNOWN_HOST = 'https://api.example.com';
const TOKEN_FIELD = /^(?:access|auth|oauth|api)?[_-]?token$/i;

interface ConnectionEntry {
  readonly type: 'http';
  readonly url: string;
  readonly headers?: Record<string, string>;
  readonly auth?: UpstreamAuth;
  readonly secret_fields?: Record<string, string>;
}

/** The settings that an imported unit needs. Each credential is read from a variable that starts with `prefix`. */
export class ConnectionPlan {
  readonly server?: string;
  readonly hasHost: boolean;
  /** The security schemes that the connection meets. */
  readonly schemeNames: readonly string[];
  /** The name of a parameter in which most operations want the bearer token too. */
  readonly tokenField?: string;
  readonly entry: ConnectionEntry;
  /** The credential locations, each as `place:name` in lower case. No command parameter may use one of them. */
  private readonly places = new Set<string>();

  constructor(
    private readonly document: OpenApiDocument,
    private readonly operations: readonly Operation[],
    private readonly prefix: string,
  ) {
    this.server = mostCommon(operations.map((operation) => this.serverOf(operation)));
    const server = this.server ?? '/';
    this.hasHost = /^(?:https?:)?\/\//i.test(server);
    const absolute = this.hasHost
      ? server.replace(/^\/\//, 'https://')
      : `${UNKNOWN_HOST}/${server.replace(/^\.?\/+/, '')}`;
    this.schemeNames = this.chooseSchemes();
    const entry = this.entryOf(absolute.replace(/\/$/, ''));
    this.tokenField = entry.headers?.Authorization?.startsWith('Bearer') ? this.findTokenField() : undefined;
    this.entry = { ...entry, ...(this.tokenField && { secret_fields: { [this.tokenField]: this.variable('token') } }) };
  }

  serverOf({ node, item }: Operation): string | undefined {
    const [servers] = [node.servers, item.servers, this.document.root.servers].filter(
      (list) => listOf(list).length > 0,
    );
    const { url, variables } = objectOf(listOf(servers)[0]);
    const filled = stringOf(url)?.replace(/\{([^{}]+)\}/g, (_, name: string) =>
      String(objectOf(objectOf(variables)[name]).default),
    );
    return filled?.replace(/(?<=.)\/$/, '');
  }

  sends({ name, in: place }: JsonObject): boolean {
    return this.places.has(`${String(place)}:${String(name)}`.toLowerCase());
  }

  /** The schemes that an operation needs, if the connection meets none of its requirements. */
  unmetBy(operation: Operation): string | undefined {
    const requirements = this.requirementsOf(operation).map((requirement) => Object.keys(requirement));
    const isMet = requirements.some((names) => names.every((name) => this.schemeNames.includes(name)));
    return isMet ? undefined : requirements[0]?.join(' and ');
  }

  private requirementsOf({ node }: Operation): JsonObject[] {
    return listOf(node.security ?? this.document.root.security).map(objectOf);
  }

  /** Takes the requirement that most operations accept. Among equals, one with a token is easier to set up. */
  private chooseSchemes(): string[] {
    const ease = (names: string) =>
      Math.min(
        ...names.split('\n').map((name) => (clientFlowOf(this.scheme(name)) ? 2 : isBasic(this.scheme(name)) ? 0 : 1)),
      );
    const offered = this.operations.flatMap((one) =>
      this.requirementsOf(one).map((names) => Object.keys(names).join('\n')),
    );
    const distinct = [...new Set(offered)].filter(Boolean).sort((a, b) => ease(b) - ease(a));
    const best = mostCommon(distinct.flatMap((names) => offered.filter((other) => other === names)));
    return (
      best?.split('\n') ?? Object.keys(objectOf(objectOf(this.document.root.components).securitySchemes)).slice(0, 1)
    );
  }

  private scheme(name: string): JsonObject {
    let scheme = {};
    attempt(
      name,
      [],
      () => (scheme = this.document.resolve(objectOf(objectOf(this.document.root.components).securitySchemes)[name])),
    );
    return scheme;
  }

  private entryOf(base: string): ConnectionEntry {
    const headers = new Map<string, string>();
    const query: string[] = [];
    let auth: UpstreamAuth | undefined;
    for (const schemeName of this.schemeNames) {
      const scheme = this.scheme(schemeName);
      const { type, name, in: place } = scheme;
      const tokenUrl = stringOf(clientFlowOf(scheme)?.tokenUrl);
      if (tokenUrl !== undefined) auth = this.authOf(schemeName, URL.parse(tokenUrl, `${base}/`)?.href ?? tokenUrl);
      else if (type === 'apiKey' && typeof name === 'string') {
        this.places.add(`${String(place)}:${name}`.toLowerCase());
        if (place === 'query') query.push(`${encodeURIComponent(name)}=${this.variable(name)}`);
        else if (place === 'cookie') headers.set('Cookie', `${name}=${this.variable(name)}`);
        else headers.set(name, this.variable(name));
      } else if (isBasic(scheme)) headers.set('Authorization', `Basic ${this.variable('basic')}`);
      else if (type !== undefined && type !== 'mutualTLS')
        headers.set('Authorization', `Bearer ${this.variable('token')}`);
    }
    const url = query.length > 0 ? `${base}?${query.join('&')}` : base;
    return {
      type: 'http',
      url,
      ...(headers.size > 0 && { headers: Object.fromEntries(headers) }),
      ...(auth && { auth }),
    };
  }

  /** It asks only for the scopes that the imported operations need. */
  private authOf(schemeName: string, token_url: string): UpstreamAuth {
    const needed = this.operations.flatMap((one) =>
      this.requirementsOf(one).flatMap((names) => listOf(names[schemeName])),
    );
    const scopes = [...new Set(needed.map(String))].sort();
    const [client_id, client_secret] = [this.variable('client_id'), this.variable('client_secret')];
    return { type: 'client_credentials', token_url, client_id, client_secret, ...(scopes.length > 0 && { scopes }) };
  }

  /** A parameter that only a few operations have is one of their own, such as the token to revoke. */
  private findTokenField(): string | undefined {
    const names: string[] = [];
    for (const operation of this.operations) {
      attempt(operation.label, [], () => {
        const given = parametersOf(this.document, operation).filter((parameter) => parameter.in !== 'path');
        names.push(...given.map(({ name }) => String(name)).filter((name) => TOKEN_FIELD.test(name)));
      });
    }
    const name = mostCommon(names);
    const count = names.filter((other) => other === name).length;
    return count >= 3 && count > this.operations.length / 2 ? name : undefined;
  }

  private variable(what: string): string {
    return `\${env:${`${this.prefix}_${what}`.toUpperCase().replace(/\W/g, '_')}}`;
  }
}

function clientFlowOf({ flows }: JsonObject): JsonObject | undefined {
  const { clientCredentials } = objectOf(flows);
  return clientCredentials === undefined ? undefined : objectOf(clientCredentials);
}

function isBasic({ scheme }: JsonObject): boolean {
  return stringOf(scheme)?.toLowerCase() === 'basic';
}

/** Among equals, the first one wins. */
function mostCommon<Value>(values: readonly Value[]): Value | undefined {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
