import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import createRouter from 'find-my-way';
import { Settings } from '../config/index.js';
import { Errors, messageOf, Providers, SetupError } from '../kernel/index.js';
import { Exchange } from './exchange.js';
import { mountAheadOfHost } from './mount.js';
import { Responder } from './responder.js';
import { ROUTE, type RouteHandler, type RouteLine } from './route.decorator.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
/** How long a refused request may go on sending. Closing at once could lose the refusal on its way. */
const LINGER_MS = 5000;

/**
 * Takes Purser's requests before the application's own router sees them. So it behaves alike on Fastify and Express,
 * bodies stream, and a host's body parser, guards and filters neither touch its routes nor are touched by them.
 */
@Injectable()
export class HttpRouter implements OnModuleInit, OnModuleDestroy {
  /** Empty, or a path with a leading slash and no final one. */
  readonly prefix: string;
  private readonly router = createRouter({ maxParamLength: 2048, ignoreTrailingSlash: true });
  private readonly underWay = new Set<Promise<void>>();
  private stopping = false;

  constructor(
    adapterHost: HttpAdapterHost,
    private readonly providers: Providers,
    private readonly responder: Responder,
    private readonly settings: Settings,
  ) {
    this.prefix = settings.prefix === undefined ? '' : `/${settings.prefix.replace(/^\/|\/$/g, '')}`;
    mountAheadOfHost(adapterHost, (request, response) => this.claim(request, response));
  }

  onModuleInit(): void {
    for (const { instance, method, metadata } of this.providers.methodsWith<RouteLine>(ROUTE)) {
      this.add(metadata, method.bind(instance));
    }
  }

  /** Stops taking calls, and waits for those under way. */
  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.underWay);
  }

  add(line: RouteLine, handler: RouteHandler): void {
    const [method, path = ''] = line.split(' ') as [(typeof METHODS)[number] | 'ALL', string?];
    try {
      this.router.on(method === 'ALL' ? [...METHODS] : method, path, () => undefined, handler);
    } catch (error) {
      throw new SetupError(`The route ${line} cannot be added: ${messageOf(error)}`);
    }
  }

  private claim(request: IncomingMessage, response: ServerResponse): (() => void) | undefined {
    const { url = '', method } = request;
    if (!url.startsWith(`${this.prefix}/`)) return undefined;
    const queryAt = url.includes('?') ? url.indexOf('?') : url.length;
    const path = url.slice(this.prefix.length, queryAt);
    const route = this.router.find(method as (typeof METHODS)[number], path);
    if (!route) return undefined;

    return () => {
      const exchange = new Exchange(request, response, path, url.slice(queryAt + 1), this.prefix, this.settings);
      exchange.params = route.params;
      const served = this.serve(exchange, route.store as RouteHandler).finally(() => this.underWay.delete(served));
      this.underWay.add(served);
    };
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
    if (request.complete) return;
    request.resume();
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
}
