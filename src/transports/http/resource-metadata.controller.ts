import { Controller, type OnModuleInit } from '@nestjs/common';
import { Settings, protectedResourceOf } from '../../core/config/index.js';
import type { HttpExchange } from './http-exchange.js';
import { HttpRouter } from './http-router.service.js';
import { metadataOf, WELL_KNOWN } from './resource-metadata.js';

/**
 * Serves the OAuth protected resource metadata. It adds no route if nobody issues tokens, because clients stop using
 * their API key if they get anything but a 404.
 */
@Controller()
export class ResourceMetadataController implements OnModuleInit {
  constructor(
    private readonly router: HttpRouter,
    private readonly settings: Settings,
  ) {}

  onModuleInit(): void {
    const resource = protectedResourceOf(this.settings);
    if (!resource) return;
    const metadata = metadataOf(resource);
    const serve = (exchange: HttpExchange) => {
      exchange.sendJson(200, metadata, { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' });
    };
    this.router.addOutsidePrefix(WELL_KNOWN + new URL(resource.resource).pathname, serve);
    for (const path of ['', '/mcp']) this.router.add(`ALL ${WELL_KNOWN}${path}`, serve);
  }
}
