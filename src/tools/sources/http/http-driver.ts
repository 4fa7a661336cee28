import { Injectable } from '@nestjs/common';
import { Settings } from '../../../config/index.js';
import { jsonBytes, type JsonObject } from '../../../kernel/index.js';
import { refuse } from '../../../schema/index.js';
import { CommandRefusal, type CommandDefinition, type RowStream } from '../../registry/index.js';
import { describeCommand, UnitDriver, type DeclaredUnit } from '../unit-driver.js';
import type { CommandSpec } from '../unit-spec.js';
import { Endpoint } from './endpoint.js';
import { HttpCall } from './http-call.js';
import { httpProblems, readsByDefault } from './http-problems.js';
import { draftOf } from './request.js';
import { Upstream } from './upstream.js';

/** Commands that are requests to an HTTP API. */
@Injectable()
export class HttpDriver extends UnitDriver {
  readonly type = 'http';
  private readonly built = new WeakMap<DeclaredUnit, CommandDefinition[]>();

  constructor(private readonly settings: Settings) {
    super();
  }

  check({ spec }: DeclaredUnit): void {
    const problems = Object.entries(spec.commands ?? {}).flatMap(([name, command]) =>
      httpProblems(command).map((problem) => ({ ...problem, field: `commands.${name}.${problem.field}` })),
    );
    if (problems.length > 0) refuse(problems);
  }

  commands(unit: DeclaredUnit): CommandDefinition[] {
    let commands = this.built.get(unit);
    if (!commands) {
      // The unit may have been stored while its connection was of another type.
      this.check(unit);
      commands = Object.entries(unit.spec.commands ?? {}).flatMap(([name, spec]) => this.define(unit, name, spec));
      this.built.set(unit, commands);
    }
    return commands;
  }

  private define(unit: DeclaredUnit, name: string, command: CommandSpec): CommandDefinition[] {
    const { http, table = 'rows' } = command;
    const { url, headers, timeout_seconds, max_response_bytes } = unit.connection;
    if (!http || url === undefined) return [];
    const endpoint = new Endpoint({ url, headers, timeout_seconds, max_response_bytes });
    const usualEffect = readsByDefault(http) ? 'read' : http.method === 'DELETE' ? 'destructive' : 'overwrite';
    const described = describeCommand(unit, name, command, usualEffect);
    const run: CommandDefinition['run'] = async (params, { signal, progress }) => {
      const draft = draftOf(http, await this.withRowsRead(command, params as JsonObject));
      const call = new HttpCall(http, new Upstream(endpoint, signal), table);
      return described.effect === 'read' ? call.read(draft, progress) : call.write(draft);
    };
    return [{ ...described, run }];
  }

  /** Rows travel in one JSON body, so they are held in memory, up to the size of a body that Purser itself takes. */
  private async withRowsRead({ params = {} }: CommandSpec, args: JsonObject): Promise<JsonObject> {
    const limit = this.settings.limits.body_bytes;
    const result = { ...args };
    for (const [param, { type }] of Object.entries(params)) {
      if (type !== 'rows' || args[param] === undefined || Array.isArray(args[param])) continue;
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
