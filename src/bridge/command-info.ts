import { PurserError, type JsonObject } from '../core/kernel/standalone.js';
import { PRIVATE } from './folders.js';
import type { ServerMcpClient } from './server-mcp-client.js';
import type { Task } from './task.js';

/** The default of `limits.files_per_call`. */
const DEFAULT_FILES_PER_CALL = 100;
/** This many entries always fit in one request. */
const MAX_PROBE_FILES = 10_000;

interface ListedCommand {
  readonly command: string;
  readonly params?: { properties?: Record<string, { type?: unknown } | undefined> };
}

/** Asks the server about a call's command, when the bridge needs that information before it uploads files. */
export class CommandInfo {
  constructor(
    private readonly upstream: ServerMcpClient,
    private readonly args: JsonObject,
    private readonly task: Task,
  ) {}

  async typeOf(parameter: string): Promise<unknown> {
    const { unit, command, agent_profile } = this.args;
    const { commands = [] } = await this.upstream.call('tool_list', { unit, command, agent_profile }, this.task);
    const wanted = String(command).trim().toLowerCase();
    const found = (commands as ListedCommand[]).find((listed) => listed.command.toLowerCase() === wanted);
    return found?.params?.properties?.[parameter]?.type;
  }

  /**
   * Tests the server's limit with a call that names the same number of files, none of which exists. The server counts
   * the files before it opens any, so the command does not run.
   */
  async checkFileCount(count: number): Promise<void> {
    if (count <= DEFAULT_FILES_PER_CALL) return;
    const { unit, command, agent_profile, run_id, item_id } = this.args;
    const files = Array<unknown>(Math.min(count, MAX_PROBE_FILES)).fill({ path: `${PRIVATE}/none`, element: 'none' });
    const reply = await this.upstream.call(
      'tool_run',
      { unit, command, agent_profile, run_id, item_id, files },
      this.task,
    );
    const { ok: _, error, ...fields } = reply;
    if (error !== 'file_not_found') throw new PurserError(String(error), fields);
  }
}
