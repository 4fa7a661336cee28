import type { JsonObject } from '../../../core/kernel/index.js';
import { describeProblem } from '../../../core/schema/index.js';
import { httpProblems } from '../http/http-problems.js';
import { METHODS, type HttpSpec, type PagingSpec } from '../http/http.dto.js';
import { plainName, UniqueNames } from '../http/unique-names.js';
import type { CommandSpec, UnitSpec } from '../unit.dto.js';
import { ConnectionPlan } from './connection.js';
import { briefOf, objectOf, stringOf, Unsupported, type OpenApiDocument } from './document.js';
import {
  attempt,
  operationsOf,
  parametersOf,
  select,
  type Omission,
  type Operation,
  type Selection,
} from './operations.js';
import { PagingConventions, PagingDetector } from './paging.js';
import { ParamConverter } from './param-types.js';
import { addBody, type BodyOptions, type BodySpec } from './request-body.js';
import { RequestBuilder } from './request-builder.js';
import { SuccessResponse } from './responses.js';
import { SchemaFlattener } from './schema-flattener.js';

/** A unit with more commands is listed with their count. */
const MAX_LISTED_NAMES = 50;
const CURSOR_IN_BODY = /^(?:(?:start|next)?_?cursor|(?:page|next|continuation)_?token|page|offset)$/i;

type Note = (cause: string, detail?: string) => void;

/** Converts an OpenAPI document to a unit, and records what it had to leave out. */
export class UnitImporter {
  readonly unit: UnitSpec;
  readonly connection: ConnectionPlan;
  /** Operations that could not be converted to a command. */
  readonly skipped: Omission[] = [];
  /** What was left out of a command, or guessed for it. */
  readonly narrowed: Omission[] = [];
  /** The number of operations that the selection left out. */
  readonly unselected: number;
  private readonly schemas: SchemaFlattener;
  private readonly conventions = new PagingConventions();

  constructor(
    private readonly document: OpenApiDocument,
    connectionName: string,
    selection: Selection = {},
  ) {
    this.schemas = new SchemaFlattener(document);
    const all = operationsOf(document, this.skipped);
    const selected = new Set(select(all, selection));
    this.unselected = all.length - selected.size;
    this.connection = new ConnectionPlan(document, [...selected], connectionName);
    for (const operation of all.filter(({ method }) => method === 'GET')) {
      attempt(operation.label, [], () => {
        this.conventions.learn(queryOf(parametersOf(document, operation)), this.responseOf(operation));
      });
    }

    const commands: Record<string, CommandSpec> = {};
    const names = new UniqueNames();
    for (const operation of selected) {
      attempt(operation.label, this.skipped, () => {
        const command = this.commandOf(operation);
        commands[names.claim(stringOf(operation.node.operationId) ?? '', plainName(operation.label.toLowerCase()))] =
          command;
      });
    }
    for (const name of Object.keys(objectOf(document.root.webhooks))) {
      this.skipped.push({ operation: `webhook ${name}`, cause: 'the service makes this request, not its client' });
    }
    const { summary, title } = objectOf(document.root.info);
    const listing = Object.keys(commands).length > MAX_LISTED_NAMES ? 'counts' : undefined;
    this.unit = { summary: briefOf(summary ?? title), connection: connectionName, listing, commands };
  }

  private responseOf({ node }: Operation): SuccessResponse {
    return new SuccessResponse(node.responses, this.document, this.schemas);
  }

  private commandOf(operation: Operation): CommandSpec {
    const { label, path, node } = operation;
    const method = METHODS.find((name) => name === operation.method);
    if (!method) throw new Unsupported('a unit cannot use this method');
    const server = this.connection.serverOf(operation);
    if (server !== this.connection.server) {
      throw new Unsupported('it has a server of its own. Import it as another unit, with --include', server);
    }
    const success = this.responseOf(operation);
    if (success.onlyRedirects)
      throw new Unsupported('it answers only with a redirect, which usually leaves the connection');

    const notes: Omission[] = [];
    const note: Note = (cause, detail) => notes.push({ operation: label, cause, detail });
    const parameters = parametersOf(this.document, operation).filter((parameter) => !this.connection.sends(parameter));
    const paging = method === 'GET' && !success.isBinary ? this.pagingOf(parameters, success, note) : undefined;
    const { params, template } = this.requestOf(operation, parameters, paging, notes);
    const answer = { ok_if: success.okIf(), download: success.isBinary || undefined, tables: success.tables(), paging };
    const http: HttpSpec = { method, ...template, ...answer };

    const cursor = method === 'GET' ? undefined : Object.keys(params).find((name) => CURSOR_IN_BODY.test(name));
    if (cursor && success.lists().length > 0) note('its paging is not wired, because it counts as a write', cursor);
    if (node.callbacks) note('its callbacks are not carried over');
    const unmet = this.connection.unmetBy(operation);
    if (unmet) note('it needs other credentials than the connection has', unmet);

    const [brief, description] = [briefOf(node.summary), briefOf(node.description)];
    const command = {
      summary: brief ?? description,
      description: brief === undefined || brief === description ? undefined : description,
      params: Object.keys(params).length > 0 ? params : undefined,
      http,
    };
    const [problem] = httpProblems(command);
    if (problem)
      throw new Unsupported(
        `${problem.field} ${describeProblem(problem)}`,
        problem.field === 'http.path' ? path : undefined,
      );
    this.narrowed.push(...notes);
    return command;
  }

  private pagingOf(parameters: JsonObject[], success: SuccessResponse, note: Note): PagingSpec | undefined {
    const detector = new PagingDetector(queryOf(parameters), success);
    const described = detector.described();
    if (described) return described;
    const inferred = detector.inferred(this.conventions);
    if (inferred) note("its response does not show the next page, so its paging follows the document's other lists");
    else if (detector.positionParams().length > 0)
      note('its paging is not wired, so a call gives one page', detector.positionParams().join(', '));
    return inferred;
  }

  private requestOf(operation: Operation, parameters: JsonObject[], paging: PagingSpec | undefined, notes: Omission[]) {
    const { label, method, path, node } = operation;
    const onCut = (detail: string) =>
      notes.push({ operation: label, cause: 'its deepest optional fields pass, but are not listed', detail });
    const request = new RequestBuilder(new ParamConverter(this.schemas, onCut));
    const secret_fields: HttpSpec['secret_fields'] = {};
    const isCredential = (place: 'query' | 'header' | 'body') => (name: string, required: boolean) => {
      if (name === this.connection.tokenField && required) secret_fields[name] = place;
      return name === this.connection.tokenField;
    };
    const add: BodyOptions['attempt'] = (required, step) => {
      if (required) step();
      else attempt(label, notes, step);
    };

    for (const parameter of parameters) {
      const { name, in: place } = parameter;
      const required = parameter.required === true || place === 'path';
      // The pager sets it. A required cursor stays, because the first request needs one.
      const isPosition =
        place === 'query' && name === (paging?.param ?? paging?.by) && !(required && paging?.by === 'cursor');
      if (isPosition || ((place === 'query' || place === 'header') && isCredential(place)(String(name), required)))
        continue;
      add(required, request.addParameter.bind(request, parameter));
    }
    const body = this.document.resolve(node.requestBody);
    let template: BodySpec = {};
    if (method !== 'GET' && method !== 'HEAD')
      template = addBody(request, body, { isCredential: isCredential('body'), attempt: add });
    else if (this.hasFields(body)) {
      add(body.required === true, () => {
        throw new Unsupported(`it has a body, which a ${method} cannot carry`);
      });
    }
    const hasSecretFields = Object.keys(secret_fields).length > 0;
    return {
      params: request.params,
      template: { ...request.build(path), ...template, ...(hasSecretFields && { secret_fields }) },
    };
  }

  private hasFields({ content }: JsonObject): boolean {
    const converter = new ParamConverter(this.schemas, () => undefined);
    return Object.values(objectOf(content)).some(
      (media) => converter.propertiesOf(this.schemas.flatten(objectOf(media).schema))?.length !== 0,
    );
  }
}

function queryOf(parameters: JsonObject[]): JsonObject[] {
  return parameters.filter((parameter) => parameter.in === 'query');
}
