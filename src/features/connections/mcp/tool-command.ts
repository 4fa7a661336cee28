import { ProtocolError, SdkHttpError } from '@modelcontextprotocol/client';
import { type CallContext } from '../../../core/actions/index.js';
import { sha256, type JsonObject } from '../../../core/kernel/index.js';
import {
  CommandRefusal,
  OutcomeUnknown,
  SecretRedactor,
  UncertainRefusal,
  type CommandDefinition,
} from '../../tools/index.js';
import { connectionRequired, NotConnected } from '../accounts/accounts.declarations.js';
import { isTooDeep } from '../result-limits.js';
import { effectOf, type DeclaredUnit } from '../unit.driver.js';
import { failureOf } from './call-failure.js';
import type { ListedTool } from './mcp-session.js';
import type { McpUpstream } from './mcp-upstream.js';
import { fitNames } from './names.js';
import { type ServerLog } from './server-log.js';
import { commandResultOf, fieldsOf, textsOf } from './tool-result.js';
import { UpstreamSignature } from './upstream-signature.js';

const MAX_SUMMARY_LENGTH = 2000;

type UpstreamFor = (call: CallContext) => Promise<McpUpstream>;

/** Builds a command for each tool. A tool that takes no object is skipped. */
export function commandsOf(
  unit: DeclaredUnit,
  tools: readonly ListedTool[],
  log: ServerLog,
  upstreamFor: UpstreamFor,
): CommandDefinition[] {
  const names = fitNames(tools.map((tool) => tool.name));
  const overrides = new Map(
    Object.entries(unit.spec.commands ?? {}).map(([name, override]) => [name.toLowerCase(), override]),
  );
  const commands = tools.flatMap((tool) => {
    const name = names.get(tool.name) ?? tool.name;
    const override = overrides.get(name.toLowerCase());
    const summary = override?.summary ?? tool.description.slice(0, MAX_SUMMARY_LENGTH);
    // The tool's own annotations are not trusted, because a server could mark any tool as read-only.
    const effect = effectOf(override, 'overwrite');
    overrides.delete(name.toLowerCase());
    try {
      const signature = UpstreamSignature.of(tool.inputSchema, () => {
        log.warn('Arguments that cannot be checked here are left to the MCP server.', {
          unit: unit.name,
          command: name,
        });
      });
      const revision = sha256(JSON.stringify([unit.connectionName, tool.name, tool.inputSchema, effect])).slice(0, 16);
      const command = {
        unit: unit.name,
        name,
        summary,
        revision,
        effect,
        signature,
        external: effect !== 'read',
        takesFiles: false,
      };
      return [{ ...command, run: runner(command, tool, upstreamFor, unit.connectionName) }];
    } catch (error) {
      const cause = log.quote(error);
      log.warn('An MCP tool is left out for its schema.', { unit: unit.name, command: name, cause });
      return [];
    }
  });
  if (overrides.size > 0 && tools.length > 0) {
    log.warn('A unit names commands that its server lacks.', {
      unit: unit.name,
      commands: [...overrides.keys()],
    });
  }
  return commands;
}

function runner(
  command: Omit<CommandDefinition, 'run'>,
  tool: ListedTool,
  upstreamFor: UpstreamFor,
  connectionName: string,
): CommandDefinition['run'] {
  // A tool may fail after it has done some or all of its work.
  const LateRefusal = command.effect === 'read' ? CommandRefusal : UncertainRefusal;
  return async (params, context) => {
    // The specification forbids calling such a tool in the ordinary way.
    if (tool.execution?.taskSupport === 'required') throw new CommandRefusal('tasks_not_supported');
    const upstream = await upstreamFor(context.call);
    const show = (text: string) => {
      upstream.access.credentials.showError(context, text);
    };
    /** Without `show_errors`, the server's text is only logged. It may hold a prompt injection, or hidden data. */
    const logFailure = (upstreamError: unknown) => {
      const secrets = new SecretRedactor();
      secrets.redact(params, command.signature.schema);
      const cause = context.isMasked ? undefined : upstream.log.quote(secrets.scrub(upstreamError));
      const fields = { unit: command.unit, command: command.name, call_id: context.callId, cause };
      upstream.log.warn('A call to an MCP tool failed.', fields);
    };
    const result = await upstream.call(tool, params as JsonObject, context).catch((error: unknown) => {
      context.signal.throwIfAborted();
      if (error instanceof NotConnected) throw connectionRequired(context.call, connectionName);
      const failure = failureOf(error);
      if (error instanceof ProtocolError || error instanceof SdkHttpError) show(error.message);
      if (failure === 'needs_person') {
        logFailure(error);
        throw new CommandRefusal('elicitation_not_supported', { call_id: context.callId });
      }
      const isRejected = failure === 'rejected' || failure === 'invalid';
      if (failure === 'not_sent' || (!isRejected && command.effect === 'read'))
        throw new Error(upstream.log.quote(error));
      logFailure(error);
      if (!isRejected) throw new OutcomeUnknown(failure);
      throw new (failure === 'invalid' ? LateRefusal : CommandRefusal)('call_rejected', { call_id: context.callId });
    });
    if (result.isError) {
      const text = textsOf(result).join('\n');
      show(text);
      logFailure(text);
      throw new LateRefusal('tool_error', { call_id: context.callId });
    }
    if (!isTooDeep(result)) return context.isMasked ? fieldsOf(result) : commandResultOf(result);
    if (command.effect === 'read') throw new CommandRefusal('unreadable_response');
    // The write has succeeded, so an unreadable response must not be reported as a failure.
    return { detail: { unread: 'too_deep' } };
  };
}
