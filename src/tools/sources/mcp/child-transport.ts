import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { ReadBuffer, serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { KEEPER } from './keeper.js';
import type { ServerLog } from './server-log.js';

/** Time to read what a child wrote last. A process that has left the group could hold the pipes for ever. */
const DRAIN_MS = 250;

export interface ChildOptions {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly max_response_bytes: number;
}

/** MCP over a child's standard streams. Unlike the library's transport, it leaves no process behind. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The child was ended for a message over `max_response_bytes`. */
  overflowed = false;
  private keeper?: ChildProcessWithoutNullStreams;
  private closed = Promise.resolve();
  private closing = false;
  private readonly buffer: ReadBuffer;

  constructor(
    private readonly options: ChildOptions,
    private readonly log: ServerLog,
  ) {
    this.buffer = new ReadBuffer({ maxBufferSize: options.max_response_bytes });
  }

  /** The client knows a stdio transport by `pid` and `stderr`. */
  get pid() {
    return this.keeper?.pid;
  }

  get stderr() {
    return this.keeper?.stderr;
  }

  start(): Promise<void> {
    if (this.closing) return Promise.reject(new Error('The transport is closed.'));
    const { command, args = [], env, cwd } = this.options;
    const minimal = getDefaultEnvironment();
    const keeper = (this.keeper = spawn(process.execPath, ['--eval', KEEPER], {
      env: minimal,
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams);
    this.closed = new Promise<void>((resolve) => keeper.once('close', resolve)).then(() => this.onclose?.());

    return new Promise((resolve, reject) => {
      keeper.on('error', reject).once('spawn', () => {
        this.watch(keeper);
        keeper.send({ command, args, cwd, env: { ...minimal, ...env } });
        resolve();
      });
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.keeper) throw new Error('The child has not started.');
      this.keeper.stdin.write(serializeMessage(message), (error) => {
        if (error) reject(error);
        else resolve();
      });
    });
  }

  close(): Promise<void> {
    this.closing = true;
    this.keeper?.stdin.destroy();
    this.keeper?.kill('SIGTERM');
    return this.closed;
  }

  private watch(keeper: ChildProcessWithoutNullStreams): void {
    keeper.stdin.on('error', (error) => this.onerror?.(error));
    keeper.stdout.on('data', (chunk: Buffer) => {
      if (!this.overflowed) this.receive(chunk);
    });
    this.log.relay(keeper.stderr);
    keeper.on('message', (how: string) => {
      if (!this.closing) this.log.warn(`The child of an MCP connection ${how}.`);
    });
    keeper.once('exit', () => {
      // The keeper has done this, unless it was killed itself.
      if (keeper.pid) killGroup(keeper.pid);
      setTimeout(() => [keeper.stdout.destroy(), keeper.stderr.destroy()], DRAIN_MS).unref();
    });
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.overflowed = true;
      void this.close();
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // Nobody is left in it.
  }
}
