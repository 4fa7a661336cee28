import type { JsonObject } from '../../../core/kernel/index.js';
import type { FileFieldSpec, HttpSpec } from '../http/http.dto.js';
import { objectOf, stringOf, Unsupported } from './document.js';
import type { RequestBuilder } from './request-builder.js';
import type { FlatSchema } from './schema-flattener.js';

export const JSON_TYPE = /^(?:(?:application|text)\/(?:[\w.-]+\+)?json|\*\/\*)\s*(?:;|$)/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded/i;
const MULTIPART_TYPE = /^multipart\/form-data/i;
const ONE_TYPE = /^[\w.+-]+\/[\w.+-]+$/;

export type BodySpec = Pick<HttpSpec, 'json' | 'form' | 'multipart' | 'files' | 'text' | 'upload'>;

export interface BodyOptions {
  /** A field that the connection fills, and that is therefore no parameter. */
  readonly isCredential: (name: string, required: boolean) => boolean;
  /** Runs a step, and only reports its failure if the field is optional. */
  readonly attempt: (required: boolean, step: () => void) => void;
}

/** Declares the parameters of a request body, and returns the template that sends them. */
export function addBody(request: RequestBuilder, { content, required }: JsonObject, options: BodyOptions): BodySpec {
  const { schemas } = request.converter;
  const offered = Object.entries(objectOf(content));
  const hasFile = ([, media]: [string, unknown]) =>
    Object.values(schemas.flatten(objectOf(media).schema).properties ?? {}).some((node) =>
      fileFieldOf(request, schemas.flatten(node)),
    );
  const [type, media] =
    offered.find((one) => (MULTIPART_TYPE.test(one[0]) || FORM_TYPE.test(one[0])) && hasFile(one)) ??
    [JSON_TYPE, FORM_TYPE, MULTIPART_TYPE, /./].flatMap((pattern) =>
      offered.filter(([name]) => pattern.test(name)),
    )[0] ??
    [];
  if (type === undefined) return {};
  const schema = schemas.flatten(objectOf(media).schema);

  if (FORM_TYPE.test(type) || MULTIPART_TYPE.test(type)) {
    const { fields, files } = addFields(request, schema, objectOf(objectOf(media).encoding), {
      ...options,
      required: required === true,
    });
    if (Object.keys(files).length > 0) return { multipart: fields, files };
    return FORM_TYPE.test(type) ? { form: fields } : { multipart: fields };
  }
  if (type.startsWith('multipart/')) throw new Unsupported('its body is multipart, but not a form', type);
  const isJson = JSON_TYPE.test(type) && schema.format !== 'binary';
  const isText = !isJson && type.startsWith('text/') && schema.type === 'string' && schema.format !== 'binary';
  if (!type.includes('*') && type !== 'application/json') request.headers.set('Content-Type', type);
  if (isJson) return { json: addJson(request, schema, required === true, options) };
  // Any other format, such as XML or an image, comes from a file that the agent attaches.
  return isText ? { text: request.declare('body', request.converter.paramOf('body', schema), true) } : { upload: true };
}

/** Declares one parameter for each property. If that would lose data, the whole body becomes one parameter. */
function addJson(
  request: RequestBuilder,
  schema: FlatSchema,
  required: boolean,
  options: BodyOptions,
): HttpSpec['json'] {
  const { converter } = request;
  const properties = converter.propertiesOf(schema)?.filter((one) => !options.isCredential(one.name, one.required));
  if (!properties)
    return request.declare('body', converter.paramOf('body', { ...schema, nullable: false }, true), required);
  const json = new Map<string, string>();
  for (const { name, schema: inner, required: isRequired } of properties) {
    options.attempt(isRequired, () =>
      json.set(name, request.declare(name, converter.paramOf(name, inner, true), isRequired)),
    );
  }
  return Object.fromEntries(json);
}

function addFields(
  request: RequestBuilder,
  schema: FlatSchema,
  encodings: JsonObject,
  options: BodyOptions & { required: boolean },
) {
  const { converter } = request;
  const [fields, files] = [new Map<string, string>(), new Map<string, FileFieldSpec>()];
  const named =
    converter.propertiesOf({
      ...schema,
      additionalProperties: false,
      patternProperties: undefined,
      choices: [],
      subtypes: undefined,
    }) ?? [];
  const isWhole = converter.propertiesOf(schema) === undefined;
  const takesWhole = isWhole && !named.some((property) => fileFieldOf(request, property.schema));
  if (takesWhole)
    fields.set(
      'body',
      request.declare('body', { ...converter.paramOf('body', schema), type: 'object' }, options.required, '*'),
    );
  else if (isWhole) {
    options.attempt(false, () => {
      throw new Unsupported('a form with files also takes fields that it does not list');
    });
  }

  for (const property of takesWhole ? [] : named) {
    const { name, required } = property;
    const encoding = objectOf(encodings[name]);
    const file = fileFieldOf(request, property.schema);
    const type = stringOf(encoding.contentType) ?? stringOf(property.schema.contentMediaType) ?? '';
    if (file)
      files.set(name, { ...file, required: required || undefined, type: ONE_TYPE.test(type) ? type : undefined });
    else if (!options.isCredential(name, required)) {
      // With no style, OpenAPI sends an object as JSON text.
      const asJson = encoding.style === undefined && encoding.explode === undefined;
      options.attempt(required, () => {
        request.addField(fields, { ...property, encoding, asJson });
      });
    }
  }
  return { fields: Object.fromEntries(fields), files: Object.fromEntries(files) };
}

function fileFieldOf(request: RequestBuilder, schema: FlatSchema): FileFieldSpec | undefined {
  const isFile = ({ type, format, contentMediaType, contentEncoding }: FlatSchema) =>
    format === 'binary' || type === 'file' || (contentMediaType !== undefined && contentEncoding === undefined);
  if (schema.type === 'array')
    return isFile(request.converter.schemas.flatten(schema.items)) ? { many: true } : undefined;
  return isFile(schema) ? {} : undefined;
}
