import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { ErrorMapper, type Download, type Failure, type Reply } from '../../core/actions/index.js';
import { Settings, protectedResourceOf } from '../../core/config/index.js';
import { codeOf } from '../../core/kernel/index.js';
import type { HttpExchange } from './http-exchange.js';
import { challengeParametersOf } from './resource-metadata.js';

const PREMATURE_CLOSE = 'ERR_STREAM_PREMATURE_CLOSE';

/** Writes replies as HTTP responses. */
@Injectable()
export class ResponseWriter {
  private readonly challenge: string;

  constructor(
    private readonly errors: ErrorMapper,
    settings: Settings,
  ) {
    const resource = protectedResourceOf(settings);
    this.challenge = ['Bearer realm="purser"', ...(resource ? challengeParametersOf(resource) : [])].join(', ');
  }

  reply(exchange: HttpExchange, reply: Reply): void {
    if (reply.ok) exchange.sendJson(200, reply);
    else exchange.sendJson(this.errors.statusOf(reply.error), reply, this.headersOf(exchange.request, reply));
  }

  fail(exchange: HttpExchange, thrown: unknown): void {
    const failure = this.errors.toFailure(thrown);
    // The response has already started. Only closing the connection tells the client that the body is incomplete.
    if (exchange.response.headersSent) exchange.response.destroy();
    else this.reply(exchange, failure);
  }

  async download(exchange: HttpExchange, type: string, { content, about }: Download): Promise<void> {
    const name = about.fileName && encodeURIComponent(about.fileName).replace(/['()*]/g, percentEncode);
    const headers = {
      'content-type': type,
      'content-disposition': name ? `attachment; filename*=UTF-8''${name}` : 'attachment',
      'content-security-policy': "default-src 'none'; sandbox",
      ...(about.size !== undefined && { 'content-length': about.size }),
      ...(about.sha256 !== undefined && { etag: `"${about.sha256}"` }),
    };
    if (exchange.request.method === 'HEAD') {
      if (content instanceof Readable) content.destroy();
      exchange.writeHead(200, headers);
      exchange.response.end();
      return;
    }
    // Read the first chunk before sending the headers, so that unreadable content can still get an error reply.
    const chunks: AsyncIterator<unknown> = content[Symbol.asyncIterator]();
    const first = await chunks.next();
    exchange.writeHead(200, headers);
    let stopWatching = exchange.watchForStall();
    const next = () => {
      // Pause the stall timer, because the server causes this wait. A backup can take minutes to reach its first row.
      stopWatching();
      return chunks.next().finally(() => (stopWatching = exchange.watchForStall()));
    };
    try {
      await pipeline(resumed(first, { next }), exchange.response);
    } catch (error) {
      if (!isHangUp(error)) throw error;
    } finally {
      stopWatching();
      await chunks.return?.();
    }
  }

  headersOf(request: IncomingMessage, failure: Failure): Record<string, string> {
    if (failure.error === 'rate_limited')
      return { 'retry-after': String(Math.ceil(Number(failure.retry_after_ms) / 1000)) };
    if (failure.error !== 'unauthenticated') return {};
    const reason = request.headers.authorization === undefined ? '' : ', error="invalid_token"';
    return { 'www-authenticate': `${this.challenge}${reason}` };
  }
}

async function* resumed<Chunk>(first: IteratorResult<Chunk>, rest: AsyncIterator<Chunk>): AsyncIterable<Chunk> {
  for (let next = first; !next.done; next = await rest.next()) yield next.value;
}

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16)}`;
}

/** If the content was cancelled by the hang-up, `pipeline` reports both together. */
function isHangUp(error: unknown): boolean {
  const codes = (error instanceof AggregateError ? (error.errors as unknown[]) : [error]).map(codeOf);
  return codes.includes(PREMATURE_CLOSE) && codes.every((code) => code === PREMATURE_CLOSE || code === 'cancelled');
}
