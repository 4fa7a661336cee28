import { Injectable } from '@nestjs/common';
import { type CallContext } from '../../../core/actions/index.js';
import { Log, type Connection } from '../../../core/config/index.js';
import type { Session } from '../../../core/database/index.js';
import { finding, type HealthFinding } from '../../../core/health/index.js';
import { invalidArguments } from '../../../core/kernel/index.js';
import type { CommandDefinition, UnitDefinition } from '../../tools/index.js';
import { connectionRequired } from '../accounts/accounts.declarations.js';
import { isPersonal, UpstreamIssuer } from '../accounts/upstream-issuer.service.js';
import { CredentialsRegistry } from '../credentials/credentials-registry.service.js';
import { UnitDriver, type DeclaredUnit } from '../unit.driver.js';
import type { ListedTool } from './mcp-session.js';
import { McpUpstreamRegistry } from './mcp-upstream-registry.service.js';
import { type McpUpstream } from './mcp-upstream.js';
import { PersonalSessions } from './personal-sessions.service.js';
import { PinWatcher } from './pins/pin-watcher.service.js';
import { ServerLog } from './server-log.js';
import { commandsOf } from './tool-command.js';

const OVERRIDES = ['summary', 'effect'];

/** Exposes the tools of an upstream MCP server as commands. A unit's `commands` can only override their metadata. */
@Injectable()
export class McpDriver extends UnitDriver {
  readonly type = 'mcp';
  private readonly built = new WeakMap<DeclaredUnit, { tools: readonly ListedTool[]; commands: CommandDefinition[] }>();

  constructor(
    private readonly upstreams: McpUpstreamRegistry,
    private readonly pins: PinWatcher,
    private readonly personal: PersonalSessions,
    private readonly issuers: UpstreamIssuer,
    private readonly credentials: CredentialsRegistry,
    private readonly log: Log,
  ) {
    super();
  }

  check(unit: DeclaredUnit): void {
    if (unit.spec.explore) throw invalidArguments({ field: 'explore', rule: 'not_applicable' });
    assertCanPin(unit);
    for (const [name, command] of Object.entries(unit.spec.commands ?? {})) {
      const [unsupportedKey] =
        Object.entries(command).find(([key, value]) => value !== undefined && !OVERRIDES.includes(key)) ?? [];
      if (unsupportedKey)
        throw invalidArguments({
          field: `commands.${name}.${unsupportedKey}`,
          rule: 'not_applicable',
          allowed: OVERRIDES,
        });
    }
    this.upstreams.expect();
  }

  commands(unit: DeclaredUnit): readonly CommandDefinition[] {
    // The connection's settings may have changed since the unit was saved.
    assertCanPin(unit);
    const [known, tools] = [this.built.get(unit), this.toolsOf(unit)];
    if (known?.tools === tools) return known.commands;
    const log = new ServerLog(this.log, unit.connectionName, this.credentials.of(unit.connection).mask);
    const commands = commandsOf(unit, tools, log, (call) => this.upstreamFor(unit, call));
    this.built.set(unit, { tools, commands });
    return commands;
  }

  override load(db: Session, unit: DeclaredUnit): Promise<void> {
    return this.pins.load(db, unit, this.upstreams.of(unit));
  }

  async probe(name: string, connection: Connection, signal: AbortSignal): Promise<HealthFinding> {
    if (isPersonal(connection)) {
      const { metadata } = await this.issuers.find(connection);
      return finding.ok(`gets each person's token from ${new URL(metadata.issuer).origin}.`);
    }
    return finding.ok(`lists its tools (${await this.upstreams.countTools(name, connection, signal)}).`);
  }

  override starting(unit: DeclaredUnit): Promise<void> | undefined {
    return isPersonal(unit.connection) ? undefined : (this.pins.starting(unit) ?? this.upstreams.of(unit).starting);
  }

  override opener(unit: DeclaredUnit): UnitDefinition['openFor'] {
    const { connection, connectionName } = unit;
    if (!isPersonal(connection)) return undefined;
    return async (call) =>
      (await this.personal.of(unit, connection, call)) ? undefined : connectionRequired(call, connectionName);
  }

  private toolsOf(unit: DeclaredUnit): readonly ListedTool[] {
    if (isPersonal(unit.connection)) return this.personal.toolsOf(unit);
    const upstream = this.upstreams.of(unit);
    return unit.spec.pin ? this.pins.offered(unit) : upstream.tools;
  }

  private async upstreamFor(unit: DeclaredUnit, call: CallContext): Promise<McpUpstream> {
    if (!isPersonal(unit.connection)) return this.upstreams.of(unit);
    const upstream = await this.personal.of(unit, unit.connection, call);
    if (!upstream) throw connectionRequired(call, unit.connectionName);
    return upstream;
  }
}

/** Each person may be offered other tools. */
function assertCanPin({ spec, connection }: DeclaredUnit): void {
  if (spec.pin && isPersonal(connection)) throw invalidArguments({ field: 'pin', rule: 'not_applicable' });
}
