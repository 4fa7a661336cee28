import { setFlagsFromString } from 'node:v8';
import { Dispatcher } from '../core/actions/index.js';
import { KeysService } from '../core/admin/index.js';
import { Log } from '../core/config/index.js';
import { packageFile } from '../core/kernel/index.js';
import { exportSpans } from '../core/telemetry/index.js';
import { startServer } from '../server/index.js';
import { setupOf } from './load-setup.js';
import type { FolderFlags } from './options.js';
import { stopOnSignal } from './stop-on-signal.js';

interface ServeFlags extends FolderFlags {
  readonly host?: string;
  readonly port?: string;
}

const V8_FLAGS = [
  // By default V8 lets garbage grow to several times the live heap, for example while rows are streamed.
  '--heap-growing-percent=50',
  // Under load, V8 would put each call's objects straight into the old generation. That doubles the collection time.
  '--no-allocation-site-pretenuring',
];

export async function serve({ host, port, ...folders }: ServeFlags): Promise<void> {
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  const setup = await setupOf(folders, { host, port });
  const { settings } = setup;
  const log = new Log(settings);
  const sendLastSpans = await exportSpans(settings, log);
  const { app, url } = await startServer(setup);
  // An unhandled rejection in a plugin must not crash the server for all other callers.
  process.on('unhandledRejection', (error) => {
    log.error('A promise failed with nobody waiting for it.', { err: error });
  });
  stopOnSignal(() => app.close().finally(sendLastSpans), settings, log);

  const call = await app.get(Dispatcher).internalCall('setup');
  const firstKey = settings.admin_key === undefined ? await app.get(KeysService).createFirst(call) : undefined;
  console.log(banner(settings.public_url?.replace(/\/+$/, '') ?? url, firstKey));
}

function banner(url: string, firstKey: string | undefined): string {
  const key = firstKey ?? '$PURSER_KEY';
  return [
    'Purser is ready.',
    '',
    `  MCP       ${url}/mcp`,
    `  REST      ${url}/api/v1`,
    `  Console   ${url}/console`,
    `  API docs  ${url}/api/docs`,
    '',
    ...(firstKey ? ['Your first admin key, shown only this once:', '', `  ${firstKey}`, ''] : []),
    'Connect a coding agent, with files on its own machine:',
    '',
    `  claude mcp add purser --env PURSER_KEY=${key} -- node "${packageFile('dist/cli/main.js')}" bridge --url ${url}`,
    '',
    'Or connect over HTTP, with files on the server:',
    '',
    `  claude mcp add --transport http purser ${url}/mcp --header "Authorization: Bearer ${key}"`,
    '',
  ].join('\n');
}
