import { StreamableHTTPClientTransport, type FetchLike, type RequestId } from '@modelcontextprotocol/client';
import { isJsonObject, tryParseJson } from '../../../kernel/index.js';
import { LOST_ANSWER, type Loss } from './call-failure.js';

export interface UrlOptions {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly max_response_bytes: number;
}

type Send = StreamableHTTPClientTransport['send'];

/** Streamable HTTP that bounds each response, and fails a call when its stream ends, rather than at its time limit. */
export class UrlTransport extends StreamableHTTPClientTransport {
  constructor({ url, headers, max_response_bytes }: UrlOptions) {
    super(new URL(url), {
      requestInit: { headers },
      redirectPolicy: 'same-origin',
      fetch: boundedFetch(max_response_bytes, (request) => {
        this.giveUp(request, 'response_too_large');
      }),
    });
  }

  override send(...[message, options]: Parameters<Send>): Promise<void> {
    const onRequestStreamEnd = () => {
      options?.onRequestStreamEnd?.();
      this.giveUp(message, 'no_answer');
    };
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  /** The client ignores this for a request that has had its answer. */
  private giveUp(request: unknown, loss: Loss): void {
    if (!isJsonObject(request) || !String(request.method).startsWith('tools/')) return;
    this.onmessage?.({
      jsonrpc: '2.0',
      id: request.id as RequestId,
      error: { code: LOST_ANSWER, message: loss, data: loss },
    });
  }
}

function boundedFetch(limit: number, onOverflow: (request: unknown) => void): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.body) return response;
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) > limit) {
          onOverflow(typeof init?.body === 'string' ? tryParseJson(init.body) : undefined);
          throw new Error(`The response is larger than max_response_bytes (${limit}).`);
        }
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter), response);
  };
}
