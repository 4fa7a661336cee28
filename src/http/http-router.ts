import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import createRouter from 'find-my-way';
import { Settings } from '../config/index.js';
import { Errors, messageOf, Providers, SetupError } from '../kernel/index.js';
import { Exchange } from './exchange.js';
import { beforeAnyModuleStops, mountAheadOfHost } from './mount.js';
import { Responder } from './responder.js';
import { ROUTE, type RouteHandler, type RouteLine } from './route.decorator.js';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
/** How long a refused request may go on sending. Closing at once could lose the refusal on its way. */
const LINGER_MS = 5000;
/** How long a stopping server lets clients take the replies that are written but not yet sent. */
const FLUSH_MS = 5000;

/**
 * Takes Purser's requests before the application's own router sees them. So it behaves alike on Fastify and Express,
 * bodies stream, and a host's body parser, guards and filters neither touch its routes nor are touched by them.
 */
@Injectable()
export class HttpRouter implements OnModuleInit {
  /** Empty, or a path with a leading slash and no final one. */
  readonly prefix: string;
  private readonly router = createRouter({ maxParamLength: 2048, ignoreTrailingSlash: true });
  private readonly outsidePrefix = new Map<string, RouteHandler>();
  private readonly underWay = new Set<Promise<void>>();
  private readonly unsent = new Set<Promise<unknown>>();
  private readonly stopListeners: (() => Promise<unknown>)[] = [];
  private stopping = false;

  constructor(
    adapterHost: HttpAdapterHost,
    private readonly providers: Providers,
    private readonly responder: Responder,
    private readonly settings: Settings,
  ) {
    this.prefix = settings.prefix === undefined ? '' : `/${settings.prefix.replace(/^\/|\/$/g, '')}`;
    mountAheadOfHost(adapterHost, (request, response) => this.claim(request, response));
    beforeAnyModuleStops(adapterHost, () => this.drain());
  }

  onModuleInit(): void {
    for (const { instance, method, metadata } of this.providers.methodsWith<RouteLine>(ROUTE)) {
      this.add(metadata, method.bind(instance));
    }
  }

  /** For ending responses that stay open until somebody ends them. The server waits for all others. */
  onStop(listener: () => Promise<unknown>): void {
    this.stopListeners.push(listener);
  }

  add(line: RouteLine, handler: RouteHandler): void {
    const [method, path = ''] = line.split(' ') as [(typeof METHODS)[number] | 'ALL', string?];
    try {
      this.router.on(method === 'ALL' ? [...METHODS] : method, path, () => undefined, handler);
    } catch (error) {
      throw new SetupError(`The route ${line} cannot be added: ${messageOf(error)}`);
    }
  }

  /** Answers GET at exactly this path, for what a standard puts at the root of the host. */
  addOutsidePrefix(path: string, handler: RouteHandler): void {
    this.outsidePrefix.set(path, handler);
  }

  /** Stops taking calls, and waits for those under way. */
  private async drain(): Promise<void> {
    this.stopping = true;
    await Promise.allSettled([...this.stopListeners.map((listener) => listener()), ...this.underWay]);
    await Promise.race([Promise.all(this.unsent), sleep(FLUSH_MS, undefined, { ref: false })]);
  }

  private claim(request: IncomingMessage, response: ServerResponse): (() => void) | undefined {
    const { url = '', method } = request;
    const queryAt = url.includes('?') ? url.indexOf('?') : url.length;
    const route = this.find(method === 'HEAD' ? 'GET' : (method as (typeof METHODS)[number]), url.slice(0, queryAt));
    if (!route) return undefined;
    const { path, params, handler } = route;

    return () => {
      const exchange = new Exchange(request, response, path, url.slice(queryAt + 1), this.prefix, this.settings);
      exchange.params = withFinalSlash(params, path);
      const served = this.serve(exchange, handler).finally(() => this.underWay.delete(served));
      this.underWay.add(served);
    };
  }

  private find(method: (typeof METHODS)[number], wholePath: string) {
    const handler = method === 'GET' && this.outsidePrefix.get(wholePath);
    if (handler) return { path: wholePath, params: {}, handler };
    if (!wholePath.startsWith(`${this.prefix}/`)) return undefined;
    const path = wholePath.slice(this.prefix.length);
    const route = this.router.find(method, path);
    return route && { path, params: route.params, handler: route.store as RouteHandler };
  }

  private async serve(exchange: Exchange, handler: RouteHandler): Promise<void> {
    const { request, response } = exchange;
    try {
      if (this.stopping) {
        response.setHeader('connection', 'close');
        throw Errors.unavailable();
      }
      await handler(exchange);
    } catch (thrown) {
      this.responder.fail(exchange, thrown);
    }
    await exchange.outlasting();
    if (!response.writableFinished && !response.closed) {
      const sent: Promise<unknown> = new Promise((resolve) => response.once('close', resolve)).then(() =>
        this.unsent.delete(sent),
      );
      this.unsent.add(sent);
    }
    if (request.complete) return;
    request.resume();
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
}

/** The router overlooks a final slash. In what `*` takes it has meaning: `dir/` is not the file `dir`. */
function withFinalSlash(params: Exchange['params'], path: string): Exchange['params'] {
  const rest = params['*'];
  return rest && path.endsWith('/') ? { ...params, '*': `${rest}/` } : params;
}
