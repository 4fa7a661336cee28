import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Controller } from '@nestjs/common';
import { ActionRegistry } from '../../core/actions/index.js';
import { Settings } from '../../core/config/index.js';
import { Catalog, Errors } from '../../core/kernel/index.js';
import { HttpExchange, HttpRouter, Route } from '../http/index.js';
import { openApiDocument } from './openapi.js';

const SCRIPT = 'text/javascript; charset=utf-8';
const ASSETS = new Map([
  ['swagger-ui.css', 'text/css; charset=utf-8'],
  ['swagger-ui-bundle.js', SCRIPT],
]);
const START = `SwaggerUIBundle({
  url: new URL('../openapi.json', document.currentScript.src).href,
  dom_id: '#docs',
  validatorUrl: null,
  docExpansion: 'none',
});`;
const POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** The OpenAPI document, and a page to browse it that loads nothing from outside. Neither needs a key. */
@Controller()
export class DocsController {
  private readonly base: string;
  /** Built once, because anybody may ask for it, and as often as they like. */
  private built?: object;

  constructor(
    private readonly registry: ActionRegistry,
    private readonly catalog: Catalog,
    router: HttpRouter,
    { public_url }: Settings,
  ) {
    this.base = public_url === undefined ? router.prefix : new URL(public_url).pathname.replace(/\/+$/, '');
  }

  @Route('GET /api/openapi.json')
  document(exchange: HttpExchange): void {
    exchange.sendJson(200, (this.built ??= openApiDocument(this.registry.all(), this.catalog, this.base)));
  }

  @Route('GET /api/docs')
  page(exchange: HttpExchange): void {
    const assets = `${this.base}/api/docs`;
    const page = `<!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width">
      <title>Purser API</title>
      <link rel="icon" href="data:,">
      <link rel="stylesheet" href="${assets}/swagger-ui.css">
      <div id="docs"></div>
      <script src="${assets}/swagger-ui-bundle.js"></script>
      <script src="${assets}/start.js"></script>`;
    exchange.send(200, 'text/html; charset=utf-8', page, { 'content-security-policy': POLICY });
  }

  @Route('GET /api/docs/start.js')
  start(exchange: HttpExchange): void {
    exchange.send(200, SCRIPT, START);
  }

  @Route('GET /api/docs/:file')
  async asset(exchange: HttpExchange): Promise<void> {
    const { file = '' } = exchange.params;
    const type = ASSETS.get(file);
    if (!type) throw Errors.not_found();
    const content = await readFile(createRequire(import.meta.url).resolve(`swagger-ui-dist/${file}`));
    exchange.send(200, type, content, { 'cache-control': 'max-age=3600' });
  }
}
