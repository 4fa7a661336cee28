import { randomUUID } from 'node:crypto';
import { invalidArguments, NAME, type JsonObject } from '../core/kernel/standalone.js';
import { ApprovalPaths } from './approval-paths.js';
import { uploadAttachments } from './attachments.js';
import { CommandInfo } from './command-info.js';
import { Downloads } from './downloads.js';
import { FilesTool } from './files-tool.js';
import type { Folders } from './folders.js';
import { JobFiles } from './job-files.js';
import { JobLedger } from './job-ledger.js';
import { localTool, type Tool } from './listing.js';
import { uploadImport, uploadParams, uploadScript } from './references.js';
import { RemoteFiles } from './remote-files.js';
import { replyOf, warn, type Reply } from './replies.js';
import { sweepScratch } from './scratch.js';
import type { ServerEndpoint } from './server-endpoint.js';
import { ServerMcpClient } from './server-mcp-client.js';
import type { Task } from './task.js';
import { sweepUploads, Uploads } from './uploads.js';

/** Forwards the agent's calls to the server, and uploads and downloads their files. */
export class Relay {
  readonly upstream: ServerMcpClient;
  private readonly remote: RemoteFiles;
  private readonly ledger: JobLedger;
  private readonly downloads: Downloads;
  private readonly files: FilesTool;
  private readonly approvalPaths: ApprovalPaths;
  /** The latest tool list, which shows what the caller's scopes permit. */
  private cachedTools: Tool[] = [];

  constructor(
    endpoint: ServerEndpoint,
    private readonly folders: Folders,
  ) {
    this.upstream = new ServerMcpClient(endpoint);
    this.remote = new RemoteFiles(endpoint);
    this.ledger = new JobLedger(folders);
    this.downloads = new Downloads(this.remote, folders, new JobFiles(this.ledger));
    this.files = new FilesTool(folders, this.ledger);
    this.approvalPaths = new ApprovalPaths(folders);
  }

  /** Cleans up after a crashed bridge. It also lists the tools, so a wrong key or URL is reported at once. */
  async start(): Promise<void> {
    await Promise.all([
      this.ledger.tidy().catch(warn),
      sweepScratch(this.folders).catch(warn),
      this.tools().then(
        () => sweepUploads(this.remote, {}),
        () => undefined,
      ),
    ]);
  }

  async tools(task?: Task): Promise<Tool[]> {
    const { tools } = await this.upstream.request<{ tools: Tool[] }>('tools/list', {}, task);
    return (this.cachedTools = tools.map((tool) => localTool(tool, this.folders)));
  }

  async call(name: string, args: JsonObject, origin: Task): Promise<Reply> {
    const task = { ...origin, profile: profileOf(args) };
    const isGranted = () => (name === 'files' ? this.fileActions().includes(args.action) : this.tool(name));
    // A profile may have gained a scope since the last listing.
    if (!isGranted() || (args.into && !this.tool(name)?.inputSchema.properties.into)) await this.tools(task);
    const tool = this.tool(name);
    if (!tool) return this.upstream.call(name, args, task, false);
    if (name === 'files') return { ok: true, ...(await this.files.run(args, this.fileActions(), task.signal)) };
    if (name === 'tool_list') return this.approvalPaths.localised(await this.send(tool, args, task));

    const takesKey = tool.inputSchema.properties.idempotency_key && isAbsent(args.idempotency_key);
    const keyed = takesKey ? { ...args, idempotency_key: randomUUID() } : args;
    if (name === 'script_run') return this.withFiles(tool, task, undefined, (uploads) => uploadScript(keyed, uploads));
    if (name === 'e_write' && args.action === 'import') {
      return this.withFiles(tool, task, undefined, (uploads) => uploadImport(keyed, uploads, this.folders));
    }
    return name === 'tool_run' ? this.runCommand(tool, keyed, task) : this.send(tool, keyed, task);
  }

  private async runCommand(tool: Tool, args: JsonObject, task: Task): Promise<Reply> {
    // If the caller may not use `into`, it is forwarded, so that the server rejects it.
    const into = tool.inputSchema.properties.into ? jobOf(args.into) : undefined;
    // Validate the folder for tables first. After the command has run, it is too late to fail.
    await this.folders.inDir('tables');
    const command = new CommandInfo(this.upstream, args, task);
    return this.withFiles(tool, task, into, async (uploads) => ({
      ...args,
      params: await uploadParams(args.params, uploads, (name) => command.typeOf(name)),
      files: await uploadAttachments(args.files, uploads, (count) => command.checkFileCount(count)),
      ...(into !== undefined && { into: undefined }),
    }));
  }

  private async withFiles(
    tool: Tool,
    task: Task,
    into: string | undefined,
    upload: (uploads: Uploads) => Promise<JsonObject>,
  ): Promise<Reply> {
    const mayUpload = async () => {
      if (!this.fileActions().includes('write')) await this.tools(task);
      return this.fileActions().includes('write');
    };
    const uploads = new Uploads(this.remote, this.folders, this.ledger, task, mayUpload);
    try {
      const args = await upload(uploads);
      const reply = uploads.localised(await this.send(tool, args, task));
      await this.approvalPaths.note(reply, uploads).catch(warn);
      return await this.downloads.bring(reply, into, task).then(
        () => reply,
        // The command has already run. A retry with this key downloads its tables without running it again.
        (error: unknown) => ({ ...replyOf(error), call_id: reply.call_id, idempotency_key: args.idempotency_key }),
      );
    } finally {
      await uploads.remove();
    }
  }

  private send({ name, annotations }: Tool, args: JsonObject, task: Task): Promise<Reply> {
    const { idempotency_key } = args;
    // A failed script releases its idempotency key, so a retry could repeat its calls.
    const isRepeatable = name !== 'script_run' && (idempotency_key !== undefined || annotations?.readOnlyHint === true);
    return this.upstream.call(name, args, task, isRepeatable).catch((error: unknown) => {
      const reply = replyOf(error);
      return reply.error === 'unavailable' ? { ...reply, idempotency_key } : reply;
    });
  }

  private tool(name: string): Tool | undefined {
    return this.cachedTools.find((tool) => tool.name === name);
  }

  private fileActions(): unknown[] {
    return this.tool('files')?.inputSchema.properties.action?.enum ?? [];
  }
}

/** The server takes these for a name that was left out, so the bridge must do the same. */
function isAbsent(name: unknown): boolean {
  return (name ?? '') === '' || name === 'null';
}

function jobOf(into: unknown): string | undefined {
  if (isAbsent(into)) return undefined;
  const name = typeof into === 'number' ? String(into) : into;
  if (typeof name === 'string' && NAME.test(name)) return name;
  throw invalidArguments({ field: 'into', rule: 'pattern', expected: NAME.source });
}

/** The profile is also sent in an HTTP header, so it must be printable ASCII. */
function profileOf({ agent_profile }: JsonObject): string | undefined {
  if ((agent_profile ?? '') === '') return undefined;
  if (typeof agent_profile === 'string' && /^[ -~]+$/.test(agent_profile)) return agent_profile;
  throw invalidArguments({ field: 'agent_profile', rule: 'format' });
}
