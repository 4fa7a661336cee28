import type { JsonObject } from '../../../core/kernel/index.js';
import { UniqueNames } from '../http/unique-names.js';
import { listOf, objectOf, Unsupported, type OpenApiDocument } from './document.js';
import { JSON_TYPE } from './request-body.js';
import type { FlatSchema, SchemaFlattener } from './schema-flattener.js';

const READABLE_TYPE = /json|\bxml|yaml|^text\/|^\*\/\*/i;
const MAIN_LIST = /^(?:data|items|results|records|values?|entries)$/;
/** An object with more properties is a resource, and not an envelope around a list. */
const MAX_ENVELOPE_KEYS = 5;
const MAX_PLACE_DEPTH = 3;

export type Place = readonly [place: string, schema: FlatSchema];

/** Reads an operation's success response: what kind it is, and where it has its lists and other values. */
export class SuccessResponse {
  readonly schema: FlatSchema;
  readonly hasLinkHeader: boolean;
  readonly isBinary: boolean;
  /** The operation succeeds only by a redirect, as for a download from another host. */
  readonly onlyRedirects: boolean;
  private readonly others: unknown[];
  private found?: Place[];

  constructor(
    responses: unknown,
    private readonly document: OpenApiDocument,
    private readonly schemas: SchemaFlattener,
  ) {
    const all = Object.entries(objectOf(responses));
    const [, node] = all.find(([status]) => status.startsWith('2')) ?? [];
    const response = leniently(() => document.resolve(node));
    const types = Object.keys(objectOf(response.content));
    this.isBinary = types.length > 0 && !types.some((type) => READABLE_TYPE.test(type));
    this.onlyRedirects = node === undefined && all.some(([status]) => /^30[1237]$/.test(status));
    this.hasLinkHeader = Object.keys(objectOf(response.headers)).some((name) => name.toLowerCase() === 'link');
    this.schema = this.schemaOf(node);
    this.others = all.flatMap(([status, other]) => (status.startsWith('2') ? [] : [other]));
  }

  /** The schema of each property and of those inside it. Shallow ones come first. */
  get places(): Place[] {
    if (this.found) return this.found;
    const found = this.propertiesOf(this.schema, '');
    for (const [place, schema] of found) {
      const isSmall = Object.keys(schema.properties ?? {}).length <= 3 * MAX_ENVELOPE_KEYS;
      if (isSmall && place.split('.').length < MAX_PLACE_DEPTH) found.push(...this.propertiesOf(schema, `${place}.`));
    }
    return (this.found = found);
  }

  /** The places of its lists. `.` is the whole response. */
  lists(): string[] {
    if (this.schema.type === 'array') return ['.'];
    const top = this.propertiesOf(this.schema, '');
    const isList = ([, { type }]: Place) => type === 'array';
    const inEnvelope = () => top.flatMap(([place, inner]) => this.propertiesOf(inner, `${place}.`)).filter(isList);
    return (top.some(isList) || top.length > MAX_ENVELOPE_KEYS ? top.filter(isList) : inEnvelope()).map(
      ([place]) => place,
    );
  }

  /** Top-level lists are detected when the command runs. Only lists nested in an envelope must be declared. */
  tables(): Record<string, string> | undefined {
    const lists = this.lists();
    if (lists.length === 0 || lists.some((place) => place === '.' || place in (this.schema.properties ?? {})))
      return undefined;
    const names = new UniqueNames();
    return Object.fromEntries(lists.map((place) => [names.claim(place.replace(/.*\./, ''), 'rows'), place]));
  }

  /** The only list, or the one with a usual name for a paged list, such as `items`. */
  mainList(): string | undefined {
    const lists = this.lists();
    const candidates = lists.length > 1 ? lists.filter((place) => MAIN_LIST.test(place.replace(/.*\./, ''))) : lists;
    return candidates.length === 1 ? candidates[0] : undefined;
  }

  /** Finds a flag that is always true on success, and always false in an error. */
  okIf(): JsonObject | undefined {
    const isAlways = (schema: FlatSchema, value: boolean) => listOf(schema.enum).join() === String(value);
    const [flag] =
      this.propertiesOf(this.schema, '').find(([, schema]) => schema.type === 'boolean' && isAlways(schema, true)) ??
      [];
    if (flag === undefined) return undefined;
    return this.others.some((other) => isAlways(this.flatten(this.schemaOf(other).properties?.[flag]), false))
      ? { [flag]: true }
      : undefined;
  }

  flatten(node: unknown): FlatSchema {
    return leniently(() => this.schemas.flatten(node));
  }

  /** Of several alternatives, the first one is taken as the usual answer. */
  private schemaOf(response: unknown): FlatSchema {
    const content = objectOf(leniently(() => this.document.resolve(response)).content);
    const schema = this.flatten(
      objectOf(content[Object.keys(content).find((type) => JSON_TYPE.test(type)) ?? '']).schema,
    );
    const first = schema.choices?.[0]?.[0];
    return first === undefined || Object.keys(schema.properties ?? {}).length > 0 ? schema : this.flatten(first);
  }

  private propertiesOf({ properties = {} }: FlatSchema, prefix: string): Place[] {
    return Object.entries(properties).map(([key, node]) => [prefix + key, this.flatten(node)]);
  }
}

/** Responses are not validated at run time, so a response schema that cannot be resolved is treated as empty. */
function leniently(read: () => JsonObject): JsonObject {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unsupported) return {};
    throw error;
  }
}
