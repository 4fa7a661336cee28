import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { ActionRegistry, Dispatcher, type ActionOptions, type Reply } from '../actions/index.js';
import { explainRefusal } from '../config/index.js';
import { isJsonObject, messageOf, PurserError, SetupError, tryParseJson, type JsonObject } from '../kernel/index.js';
import { PurserModule } from '../purser.module.js';
import { loadPlugins } from '../server/index.js';
import type { AdminFlags } from './options.js';
import { settingsOf } from './settings-of.js';

type Route = ActionOptions['route'];
type Send = (route: Route, args: JsonObject) => Promise<Reply>;

/** Calls an admin route, named as it is declared, and gives its reply. A refusal is thrown as a `PurserError`. */
export type AdminClient = <Fields = JsonObject>(route: Route, args?: JsonObject) => Promise<Fields>;

/** Works through a running server if `--url` names one. Otherwise holding the database is authority enough. */
export async function asAdmin(flags: AdminFlags, work: (client: AdminClient) => Promise<void>): Promise<void> {
  const run = (send: Send) =>
    work(async <Fields>(route: Route, args: JsonObject = {}) => {
      const { ok, error, ...fields } = await send(route, args);
      if (error === 'not_found') throw new SetupError(`${(args.name ?? args.id ?? route) as string} does not exist.`);
      if (error === 'forbidden' && !fields.header) throw new SetupError("The key in PURSER_KEY is not an admin's.");
      if (error === 'unavailable') throw new SetupError('The database cannot serve now. Try again later.');
      if (!ok) throw new PurserError(error, fields);
      return fields as Fields;
    });
  try {
    await (flags.url === undefined ? onDatabase(flags, run) : run(overRest(flags.url)));
  } catch (error) {
    throw explainRefusal(error, (key) => key || 'The request');
  }
}

async function onDatabase(flags: AdminFlags, run: (send: Send) => Promise<void>): Promise<void> {
  const settings = settingsOf(flags);
  if (settings.database.url === undefined && !existsSync(join(settings.data_dir, 'database'))) {
    console.error(`purser: ${resolve(settings.data_dir)} has no database, so a new one is made. Did you mean --data?`);
  }
  // With no conf folder nothing is seeded, so a diff still finds what a start would add.
  const options = { ...settings, conf_dir: undefined, log: { level: 'warn' }, plugins: await loadPlugins(settings) };
  const app = await NestFactory.createApplicationContext(PurserModule.forRoot(options), {
    abortOnError: false,
    logger: false,
  });
  try {
    const dispatcher = app.get(Dispatcher);
    const { caller, origin } = await dispatcher.internalCall('cli');
    await run(async (route, sent) => {
      const action = app
        .get(ActionRegistry)
        .all()
        .find((candidate) => candidate.route === route);
      if (!action) throw new Error(`There is no route ${route}.`);
      return (await dispatcher.dispatch({ credential: caller.credential, origin, sent, action })) as Reply;
    });
  } finally {
    await app.close();
  }
}

/** The body of an admin route that answers with bytes. */
export async function download(url: string, path: string): Promise<AsyncIterable<Uint8Array>> {
  const { request, replyOf } = serverAt(url);
  const response = await request('GET', path);
  if (response.ok && response.body && response.headers.has('content-disposition')) return response.body;
  const { error, ...fields } = await replyOf(response);
  throw explainRefusal(new PurserError(String(error), fields), () => 'The request');
}

function overRest(url: string): Send {
  const { request, replyOf } = serverAt(url);
  return async (route, args) => {
    const [method = '', template = ''] = route.split(' ');
    const path = template.replace(/:(\w+)/g, (_, field: string) => encodeURIComponent(args[field] as string));
    const sent = Object.entries(args).filter(([, value]) => value !== undefined);
    const query = method === 'GET' ? `?${new URLSearchParams(sent as [string, string][]).toString()}` : '';
    return replyOf(await request(method, path + query, method === 'GET' ? undefined : JSON.stringify(args)));
  };
}

function serverAt(url: string) {
  const key = process.env.PURSER_KEY?.trim();
  if (!key) throw new SetupError('With --url, put an admin key in the variable PURSER_KEY.');
  if (!/^https?:\/\//.test(url)) throw new SetupError(`--url must start with http:// or https://, and is ${url}.`);
  const base = url.replace(/\/(?:mcp\/?|api\/v1\/?)?$/, '');
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };

  const request = (method: string, path: string, body?: string) =>
    fetch(`${base}/api/v1${path}`, { method, headers, body }).catch((error: unknown) => {
      throw new SetupError(`No server answers at ${base}: ${messageOf((error as Error).cause ?? error)}`);
    });
  const replyOf = async (response: Response) => {
    if (response.status === 401) throw new SetupError(`${base} does not accept the key in PURSER_KEY.`);
    const reply = tryParseJson(await response.text());
    if (isJsonObject(reply) && typeof reply.ok === 'boolean') return reply as Reply;
    throw new SetupError(`${base} does not answer as Purser does (HTTP ${response.status}).`);
  };
  return { request, replyOf };
}
