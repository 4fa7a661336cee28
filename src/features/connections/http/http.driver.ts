import { Injectable } from '@nestjs/common';
import { Settings, type Connection } from '../../../core/config/index.js';
import { finding, type HealthFinding } from '../../../core/health/index.js';
import { jsonBytes, type JsonObject } from '../../../core/kernel/index.js';
import { HttpClient } from '../../../core/outbound/index.js';
import { CommandRefusal, type CommandDefinition, type RowStream } from '../../tools/index.js';
import { isPersonal } from '../accounts/upstream-issuer.service.js';
import { CredentialsRegistry } from '../credentials/credentials-registry.service.js';
import { signatureOf } from '../params.js';
import { StaticUnitDriver } from '../static-unit.driver.js';
import { defineCommand, effectOf, type DeclaredUnit } from '../unit.driver.js';
import type { CommandSpec } from '../unit.dto.js';
import { fileFieldsOf } from './body.js';
import { Endpoint } from './endpoint.js';
import { exchange } from './exchange.js';
import { HttpCall } from './http-call.js';
import { httpProblems, readsByDefault } from './http-problems.js';
import { HttpUpstream } from './http-upstream.js';
import { assertNoLostList, blankQueryKeywords, draftOf, HTTP_KEYWORDS, withSecretFields } from './request.js';

/** Runs commands that are requests to an HTTP API. */
@Injectable()
export class HttpDriver extends StaticUnitDriver {
  readonly type = 'http';
  protected readonly problemsOf = httpProblems;

  constructor(
    private readonly http: HttpClient,
    private readonly credentials: CredentialsRegistry,
    private readonly settings: Settings,
  ) {
    super();
  }

  /** The base URL of an API is rarely a real page, so most statuses, including 404, show that the service is up. */
  async probe(_name: string, connection: Connection, signal: AbortSignal): Promise<HealthFinding> {
    const endpoint = new Endpoint(connection);
    const request = endpoint.address({ method: 'HEAD', path: '', query: {}, headers: {} });
    const { status, cause } = await this.credentials.of(connection).authorize((secrets) =>
      exchange(this.http, { ...request, headers: { ...request.headers, ...secrets } }, connection, {
        signal,
        freshSocket: true,
      }),
    );
    if (status === undefined) throw cause;
    if ([502, 503, 504].includes(status)) throw new Error(`it answers HTTP ${status}.`);
    if (isPersonal(connection) || ![401, 403, 500].includes(status)) return finding.ok('answers.');
    return finding.warning(`answers HTTP ${status} at its base URL. If its commands fail too, check its credentials.`);
  }

  protected define(unit: DeclaredUnit, name: string, command: CommandSpec): CommandDefinition {
    const { http, table, params: specs = {} } = command;
    if (!http) throw new Error('The command has no request.');
    const effect = effectOf(
      command,
      readsByDefault(http) ? 'read' : http.method === 'DELETE' ? 'destructive' : 'overwrite',
    );
    const fileFields = fileFieldsOf(http);
    return defineCommand(unit, name, command, {
      effect,
      sentFiles: fileFields && Object.keys(fileFields),
      signature: () => signatureOf(specs, HTTP_KEYWORDS, effect === 'read' ? blankQueryKeywords(http, specs) : {}),
      run: async (params, context) => {
        assertNoLostList(http, specs, params as JsonObject, effect !== 'read');
        const credentials = this.credentials.forCall(unit, context.call);
        const filled = draftOf(http, await this.withRowsRead(command, params as JsonObject), context.files);
        const draft = withSecretFields(filled, http, (field) => credentials.field(field));
        const parts = {
          http: this.http,
          endpoint: new Endpoint(unit.connection),
          credentials,
          connectionName: unit.connectionName,
        };
        const call = new HttpCall(http, new HttpUpstream(parts, http, context), table, context.isMasked);
        return effect === 'read' ? call.read(draft, context) : call.write(draft);
      },
    });
  }

  /** Rows are sent in one JSON body, so they are read into memory. Purser's own request body limit applies. */
  private async withRowsRead({ params = {} }: CommandSpec, args: JsonObject): Promise<JsonObject> {
    const limit = this.settings.limits.body_bytes;
    const result = { ...args };
    for (const [param, { type }] of Object.entries(params)) {
      if (type !== 'rows' || args[param] === undefined) continue;
      const rows: object[] = (result[param] = []);
      let bytes = 0;
      for await (const batch of (args[param] as RowStream<object>).batches(1000)) {
        if ((bytes += jsonBytes(batch)) > limit) throw new CommandRefusal('request_too_large', { param, limit });
        rows.push(...batch);
      }
    }
    return result;
  }
}
