import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { canonicalJson, messageOf, retryAfterMs } from '../../../core/kernel/index.js';
import type { HttpClient } from '../../../core/outbound/index.js';
import { traceContextOf } from '../../../core/telemetry/index.js';
import {
  CallErrors,
  CommandRefusal,
  OutcomeUnknown,
  UncertainRefusal,
  type CommandContext,
} from '../../tools/index.js';
import { connectionRequired, NotConnected } from '../accounts/accounts.declarations.js';
import type { Credentials } from '../credentials/credentials.js';
import { isTooDeep } from '../result-limits.js';
import { contentOf, fileOf, PlainText, textIn } from './content.js';
import type { Endpoint, Outgoing } from './endpoint.js';
import { exchange, type Exchange } from './exchange.js';
import type { HttpSpec } from './http.dto.js';
import { valueAt } from './places.js';

const MAX_ATTEMPTS = 3;
const MAX_REDIRECTS = 5;
const FIRST_BACKOFF_MS = 200;
const MAX_RETRY_WAIT_MS = 30_000;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];
const REDIRECTS = [301, 302, 303, 307, 308];
/** These redirects mean that the service did nothing, and that the same request must be sent to another URL. */
const REPEATING_REDIRECTS = [307, 308];
/** Gateways and frameworks also send these statuses when they stop waiting for a handler that is still running. */
const TIMEOUT_STATUSES = [408, 499];
/** Matches only short words, so that a sentence or an echoed token is not taken for an error code. */
const ERROR_CODE = /^[a-z]{1,20}(?:[_.-][a-z]{1,20}){0,5}$/i;

export interface Answer {
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly content: unknown;
}

type FinalExchange = Exchange & { readonly url: URL };

export interface UpstreamParts {
  readonly http: HttpClient;
  readonly endpoint: Endpoint;
  readonly credentials: Credentials;
  readonly connectionName: string;
}

/** Sends one call's requests to the upstream service. It follows redirects, retries reads and classifies failures. */
export class HttpUpstream {
  readonly endpoint: Endpoint;

  constructor(
    private readonly parts: UpstreamParts,
    private readonly spec: HttpSpec,
    private readonly context: CommandContext,
  ) {
    this.endpoint = parts.endpoint;
  }

  async read(outgoing: Outgoing): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      const response = await this.follow(outgoing, REDIRECTS);
      const wait = attempt < MAX_ATTEMPTS ? waitBeforeRetry(response, attempt) : undefined;
      if (wait === undefined) return this.answerOf(response);
      await sleep(wait, undefined, { signal: this.context.signal });
    }
  }

  /**
   * Sends the request without retries. Any error other than `OutcomeUnknown` and `UncertainRefusal` means that the
   * service did nothing.
   */
  async write(outgoing: Outgoing): Promise<Answer> {
    const response = await this.follow(outgoing, REPEATING_REDIRECTS);
    const { url, headers, status, maybeSent, fault } = response;
    if (status !== undefined && status >= 400) this.showBody(response);
    if (!maybeSent) throw failureOf(response);
    if (status === undefined) throw new OutcomeUnknown(fault === 'timeout' ? 'timeout' : 'no_answer');
    if (status >= 500) throw new OutcomeUnknown('upstream_failed', statusOf(response));
    if (TIMEOUT_STATUSES.includes(status)) throw refusalOf(response, UncertainRefusal);
    if (status >= 400 || REPEATING_REDIRECTS.includes(status)) throw refusalOf(response);
    if (status >= 300 && status !== 303) throw new OutcomeUnknown('redirect_not_followed', { status });

    // The write has succeeded, so an unreadable response must not be reported as a failure.
    const content = this.contentOf(response);
    const unread = content === undefined ? (fault ?? 'undecodable') : isTooDeep(content) && 'too_deep';
    if (this.spec.ok_if && (unread || content instanceof PlainText))
      throw new OutcomeUnknown('unreadable_response', { status });
    this.assertOk(response, content);
    return { url, headers, content: unread ? { status, unread } : content };
  }

  private async follow(first: Outgoing, followed: number[]): Promise<FinalExchange> {
    const { http, credentials, connectionName } = this.parts;
    const trace = traceContextOf(this.context.call.origin.span);
    const options = { signal: this.context.signal, freshSocket: followed === REPEATING_REDIRECTS };
    for (let hops = 0, outgoing = first; ; hops++) {
      const result = await credentials
        .authorize((secrets) => {
          const headers = { ...trace, ...outgoing.headers, ...secrets };
          return exchange(http, { ...outgoing, headers }, this.endpoint.connection, options);
        })
        .catch((error: unknown) => {
          throw error instanceof NotConnected ? connectionRequired(this.context.call, connectionName) : error;
        });
      const { status = 0, headers } = result;
      const location = followed.includes(status) && hops < MAX_REDIRECTS ? headers.location : undefined;
      const url = location === undefined ? undefined : this.endpoint.resolve(location, outgoing.url);
      if (!url) return { ...result, url: outgoing.url };
      outgoing = { ...outgoing, url, ...(status === 303 && { method: 'GET', body: undefined }) };
    }
  }

  private answerOf(response: FinalExchange): Answer {
    const { url, headers, status = 0, fault } = response;
    const { timeout_seconds, max_response_bytes } = this.endpoint.connection;
    if (status >= 400) this.showBody(response);
    if (status >= 300 && (status < 500 || retryAfterMs(headers) !== undefined)) throw refusalOf(response);
    if (fault === 'timeout') throw CallErrors.command_timeout({ limit: timeout_seconds });
    if (status >= 500 || fault === 'broken') throw failureOf(response);
    if (fault === 'too_large') throw new CommandRefusal('response_too_large', { limit: max_response_bytes });
    const content = this.contentOf(response);
    if (content === undefined || isTooDeep(content)) throw new CommandRefusal('unreadable_response', { status });
    this.assertOk(response, content);
    return { url, headers, content };
  }

  private contentOf({ fault, body, headers }: Exchange): unknown {
    return fault ? undefined : (this.spec.download ? fileOf : contentOf)(body, headers['content-type']);
  }

  private assertOk(response: Exchange, content: unknown): void {
    const expected = Object.entries(this.spec.ok_if ?? {});
    if (expected.every(([place, value]) => canonicalJson(valueAt(content, place) ?? null) === canonicalJson(value)))
      return;
    this.showBody(response);
    throw refusalOf(response);
  }

  private showBody({ body, headers }: Exchange): void {
    this.parts.credentials.showError(this.context, textIn(body, headers['content-type']) ?? '');
  }
}

/** Returns `undefined` if a retry would not help, or if the service asks for a longer wait than we allow. */
function waitBeforeRetry({ status = 0, headers, fault }: Exchange, attempt: number): number | undefined {
  if (!TRANSIENT_STATUSES.includes(status) && !(fault === 'broken' && status < 300)) return undefined;
  const wait = retryAfterMs(headers) ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (0.5 + Math.random());
  return wait > MAX_RETRY_WAIT_MS ? undefined : wait;
}

function statusOf({ status, headers }: Exchange) {
  const retry_after_ms = retryAfterMs(headers);
  return { status, ...(retry_after_ms !== undefined && { retry_after_ms }) };
}

function refusalOf(response: Exchange, Refusal = CommandRefusal): CommandRefusal {
  const { status = 0, body, headers } = response;
  if (status >= 300 && status < 400) return new CommandRefusal('redirect_not_followed', { status });
  const content = contentOf(body, headers['content-type']);
  const code = ['error', 'error.code', 'code']
    .map((place) => valueAt(content, place))
    .find((value) => typeof value === 'string' && ERROR_CODE.test(value));
  return new Refusal('upstream_refused', { ...statusOf(response), ...(code !== undefined && { code }) });
}

/** Builds the error for the log. It names only the origin, because the rest of a URL may contain a secret. */
function failureOf({ url, status, cause }: FinalExchange): Error {
  return new Error(`${url.origin} failed: ${cause === undefined ? `status ${String(status)}` : messageOf(cause)}`);
}
