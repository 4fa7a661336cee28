import type { JsonObject } from '../../../core/kernel/index.js';
import type { ParamSpec } from '../../../core/schema/index.js';
import { RESERVED_HEADER } from '../http/http-problems.js';
import type { HttpSpec } from '../http/http.dto.js';
import { UniqueNames } from '../http/unique-names.js';
import { briefOf, objectOf, Unsupported } from './document.js';
import type { ParamConverter } from './param-types.js';
import type { FlatSchema } from './schema-flattener.js';

/** OpenAPI says to ignore parameters with these names. */
const IGNORED_HEADER = /^(?:accept|content-type|authorization)$/i;
const SEPARATORS = new Map<unknown, string>(Object.entries({ spaceDelimited: ' ', pipeDelimited: '|' }));

/** A field of a query or a form, with OpenAPI's keys that say how it is encoded. */
export interface StyledField {
  readonly name: string;
  readonly schema: FlatSchema;
  readonly required: boolean;
  readonly description?: unknown;
  readonly encoding: JsonObject;
  /** Whether an object is sent as JSON text. */
  readonly asJson: boolean;
}

/** Collects one operation's parameters, and where each one goes in the request. */
export class RequestBuilder {
  readonly params: Record<string, ParamSpec> = {};
  readonly headers = new Map<string, string>();
  private readonly names = new UniqueNames();
  private readonly pathSlots = new Map<string, string>();
  private readonly query = new Map<string, string>();

  constructor(readonly converter: ParamConverter) {}

  addParameter(parameter: JsonObject): void {
    const { in: place, description } = parameter;
    const name = String(parameter.name);
    if (place === 'header' && IGNORED_HEADER.test(name)) return;
    if (place === 'header' && RESERVED_HEADER.test(name)) throw new Unsupported('Purser sets this header itself', name);

    const [mediaType, media] = Object.entries(objectOf(parameter.content))[0] ?? [];
    const schema = this.converter.schemas.flatten(media ? objectOf(media).schema : parameter.schema);
    const required = place === 'path' || parameter.required === true;
    const field = { name, schema, required, description, encoding: parameter, asJson: media !== undefined };
    if (place === 'query') this.addField(this.query, field);
    else if (place === 'querystring' && mediaType?.includes('form'))
      this.addField(this.query, { ...field, asJson: false });
    else if (place === 'path') this.pathSlots.set(name, this.textOf(field));
    else if (place === 'header') this.headers.set(name, this.textOf(field));
    else throw new Unsupported(`a parameter is in the ${String(place)}`, name);
  }

  /** Adds a field to a query or a form. */
  addField(fields: Map<string, string>, field: StyledField): void {
    const { name, schema, required, encoding, asJson } = field;
    const { style = 'form', explode = style === 'form' } = encoding;
    const [isDeep, kinds] = [style === 'deepObject', this.kindsOf(schema)];
    const isStructure = kinds.has('object') && !asJson;
    if (asJson && kinds.has('list') && encoding.content)
      throw new Unsupported('a parameter is a list as JSON text', name);
    if (isStructure && !isDeep && (!explode || kinds.has('list'))) {
      throw new Unsupported('a parameter is a nested structure, in a style that cannot express it', name);
    }
    if (isStructure && fields === this.query && this.addSpread(field, isDeep)) return;

    const separator = encoding['x-collectionFormat'] === 'tsv' ? '\t' : (SEPARATORS.get(style) ?? ',');
    const isJoined = kinds.has('list') && (!explode || separator === '\t');
    const modifier = isDeep ? (kinds.size > 0 ? '[]' : '') : isStructure ? '*' : isJoined ? `|${separator}` : '';
    const spec = this.specOf(field);
    // An empty object gives no field, so the service would miss it.
    if (required && isStructure && spec.type === 'object' && !spec.schema?.required)
      spec.schema = { minProperties: 1, ...spec.schema };
    fields.set(name, this.declare(name, spec, required, modifier));
  }

  /** Declares a parameter, and returns its template placeholder. */
  declare(wanted: string, spec: ParamSpec, required: boolean, modifier = ''): string {
    const name = this.names.claim(wanted, 'param');
    this.params[name] = { ...spec, ...(required && { required }) };
    return `{${name}${modifier}}`;
  }

  /** A path variable that no parameter declares is treated as a string. */
  build(template: string): Pick<HttpSpec, 'path' | 'query' | 'headers'> {
    const path = template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
      if (!this.pathSlots.has(name)) this.addParameter({ name, in: 'path' });
      return this.pathSlots.get(name) ?? '';
    });
    const mapOf = (slots: Map<string, string>) => (slots.size > 0 ? Object.fromEntries(slots) : undefined);
    return { path, query: mapOf(this.query), headers: mapOf(this.headers) };
  }

  /** The template for a parameter in the path or in a header. */
  private textOf(field: StyledField): string {
    const { name, schema, required, encoding, asJson } = field;
    const kinds = this.kindsOf(schema);
    const { style, explode } = encoding;
    if (kinds.has(asJson ? 'list' : 'object')) {
      throw new Unsupported('a parameter is a nested structure, in a style that cannot express it', name);
    }
    const prefix = style === 'label' ? '.' : style === 'matrix' ? `;${name}=` : '';
    const separator = explode === true && prefix !== '' && kinds.has('list') ? `|${prefix}` : '';
    return prefix + this.declare(name, this.specOf(field), required, separator);
  }

  /** A flat object in the query becomes one parameter for each of its properties. Returns whether it is one. */
  private addSpread({ name, schema, required }: StyledField, isDeep: boolean): boolean {
    const properties = this.converter.propertiesOf(schema);
    const isSimple = (inner: FlatSchema) => ![...this.kindsOf(inner)].some((kind) => isDeep || kind === 'object');
    if (!properties?.every((property) => isSimple(property.schema) && (required || !property.required))) return false;
    for (const property of properties) {
      const key = isDeep ? `${name}[${property.name}]` : property.name;
      this.query.set(key, this.declare(key, this.converter.paramOf(key, property.schema), property.required));
    }
    return true;
  }

  /** Outside JSON, a value with no type is text. */
  private specOf({ name, schema, description }: StyledField): ParamSpec {
    const spec = this.converter.paramOf(name, schema);
    const isUntyped = spec.type === 'json' && !schema.choices?.length;
    const typed: ParamSpec = isUntyped
      ? { type: schema.type === 'array' ? 'list' : 'string', secret: spec.secret }
      : spec;
    const keepsSchema =
      isUntyped &&
      schema.type === 'array' &&
      spec.schema?.items !== undefined &&
      Object.keys(objectOf(spec.schema.items)).length > 0;
    return { ...(keepsSchema ? spec : typed), description: briefOf(description) ?? spec.description };
  }

  /** Whether a value can be or hold an object, and whether it can be a list. */
  private kindsOf(schema: FlatSchema, depth = 0): Set<'object' | 'list'> {
    const { schemas } = this.converter;
    const inner =
      depth > 3
        ? []
        : (schema.choices ?? []).flat().flatMap((node) => [...this.kindsOf(schemas.flatten(node), depth + 1)]);
    if (schema.type !== 'array') return new Set(schema.type === 'object' ? ['object', ...inner] : inner);
    const isNested = depth <= 3 && this.kindsOf(schemas.flatten(schema.items), depth + 1).size > 0;
    return new Set(isNested ? ['list', 'object', ...inner] : ['list', ...inner]);
  }
}
