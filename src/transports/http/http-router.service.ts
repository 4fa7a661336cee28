import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import createRouter from 'find-my-way';
import { ErrorMapper } from '../../core/actions/index.js';
import { Log, Settings } from '../../core/config/index.js';
import {
  beforeAnyModuleStops,
  Errors,
  messageOf,
  ProviderScanner,
  randomHex,
  SetupError,
  ShutdownNotifier,
} from '../../core/kernel/index.js';
import { Metrics } from '../../core/telemetry/index.js';
import { HttpExchange } from './http-exchange.js';
import { InFlightRequests } from './in-flight-requests.service.js';
import { mountAheadOfHost } from './mount.js';
import { OpenRequestLimiter } from './open-request-limiter.service.js';
import { RequestBatcher } from './request-batcher.js';
import { ResponseWriter } from './response-writer.service.js';
import { ROUTE, type RouteHandler, type RouteLine } from './route.decorator.js';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
/** How long a rejected request may keep sending. If the socket closed at once, the client could miss the response. */
const LINGER_MS = 5000;

/**
 * Handles Purser's requests before the host application's router sees them. As a result, it behaves the same on Fastify
 * and Express, request bodies can be streamed, and the host's body parser, guards and filters are independent of
 * Purser's routes.
 */
@Injectable()
export class HttpRouter implements OnModuleInit {
  /** Empty, or a path with a leading slash and no final one. */
  readonly prefix: string;
  private readonly router = createRouter({ maxParamLength: 2048, ignoreTrailingSlash: true });
  private readonly outsidePrefix = new Map<string, RouteHandler>();
  private readonly batcher = new RequestBatcher();

  constructor(
    adapterHost: HttpAdapterHost,
    private readonly providers: ProviderScanner,
    private readonly responses: ResponseWriter,
    private readonly errors: ErrorMapper,
    private readonly inFlight: InFlightRequests,
    private readonly openRequests: OpenRequestLimiter,
    private readonly shutdown: ShutdownNotifier,
    private readonly metrics: Metrics,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.prefix = settings.prefix === undefined ? '' : `/${settings.prefix.replace(/^\/|\/$/g, '')}`;
    mountAheadOfHost(adapterHost, (request, response) => this.claim(request, response));
    beforeAnyModuleStops(adapterHost, () => inFlight.drain());
  }

  onModuleInit(): void {
    for (const { instance, method, metadata } of this.providers.methodsWith<RouteLine>(ROUTE)) {
      this.add(metadata, method.bind(instance));
    }
  }

  add(line: RouteLine, handler: RouteHandler): void {
    const [method, path = ''] = line.split(' ') as [(typeof METHODS)[number] | 'ALL', string?];
    try {
      this.router.on(method === 'ALL' ? [...METHODS] : method, path, () => undefined, handler);
    } catch (error) {
      throw new SetupError(`The route ${line} cannot be added: ${messageOf(error)}`);
    }
  }

  /** Serves GET and its preflight at exactly this path, without the prefix. Standards require it for `/.well-known`. */
  addOutsidePrefix(path: string, handler: RouteHandler): void {
    this.outsidePrefix.set(path, handler);
  }

  /** Whether Purser has a route for this method and path. */
  serves(method: string, path: string): boolean {
    return METHODS.some((each) => [each, 'ALL'].includes(method === 'HEAD' ? 'GET' : method) && this.find(each, path));
  }

  /** Tracks a request to a plugin's controller, so that it counts against limits and a shutdown waits for it. */
  adopt(request: IncomingMessage, response: ServerResponse): HttpExchange {
    const exchange = new HttpExchange(request, response, '', '', this.prefix, this.settings, this.openRequests);
    if (this.shutdown.hasBegun) throw this.shutdownError(exchange);
    if (response.closed) throw Errors.cancelled();
    const closed = new Promise((resolve) => response.once('close', resolve));
    this.inFlight.add(
      exchange,
      closed.then(() => exchange.end()),
    );
    return exchange;
  }

  private claim(request: IncomingMessage, response: ServerResponse): (() => void) | undefined {
    const { url = '', method } = request;
    const queryAt = url.includes('?') ? url.indexOf('?') : url.length;
    const route = this.find(method === 'HEAD' ? 'GET' : (method as (typeof METHODS)[number]), url.slice(0, queryAt));
    if (!route) return undefined;
    const { path, params, handler } = route;

    const begin = () => {
      const search = url.slice(queryAt + 1);
      const exchange = new HttpExchange(request, response, path, search, this.prefix, this.settings, this.openRequests);
      exchange.params = withTrailingSlash(params, path);
      this.inFlight.add(exchange, this.serve(exchange, handler));
    };
    // A pipelined request waits until its response has the socket. Before that, it could not detect a disconnect.
    return response.socket ? begin : () => response.once('socket', begin);
  }

  private find(method: (typeof METHODS)[number], wholePath: string) {
    const handler = (method === 'GET' || method === 'OPTIONS') && this.outsidePrefix.get(wholePath);
    if (handler) return { path: wholePath, params: {}, handler };
    if (!wholePath.startsWith(`${this.prefix}/`)) return undefined;
    const path = wholePath.slice(this.prefix.length);
    const route = this.router.find(method, path);
    return route && { path, params: route.params, handler: route.store as RouteHandler };
  }

  private async serve(exchange: HttpExchange, handler: RouteHandler): Promise<void> {
    const { request } = exchange;
    try {
      // `/healthz` still answers during shutdown. Otherwise a supervisor could kill the server with calls in flight.
      if (this.shutdown.hasBegun && exchange.path !== '/healthz') throw this.shutdownError(exchange);
      await this.batcher.join();
      await handler(exchange);
    } catch (thrown) {
      const error = this.errors.toError(thrown, undefined, exchange.span?.traceId);
      this.metrics.requestFailed(error.code);
      this.responses.fail(exchange, error);
    }
    await exchange.end();
    if (request.complete) return;
    request.resume();
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }

  private shutdownError({ response, span }: HttpExchange): Error {
    const trace_id = span?.traceId ?? randomHex(16);
    this.log.info('A request is turned away, because the server is stopping.', { trace_id });
    response.setHeader('connection', 'close');
    return Errors.unavailable({ trace_id });
  }
}

/** The router ignores a trailing slash. This restores it in the `*` parameter, because `dir/` is not the file `dir`. */
function withTrailingSlash(params: HttpExchange['params'], path: string): HttpExchange['params'] {
  const rest = params['*'];
  return rest && path.endsWith('/') ? { ...params, '*': `${rest}/` } : params;
}
