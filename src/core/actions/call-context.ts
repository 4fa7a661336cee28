import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { ArgumentsHost } from '@nestjs/common';
import type { SpanContext } from '@opentelemetry/api';
import type { Caller } from '../access/index.js';
import type { Session } from '../database/index.js';
import { newId, randomHex, type JsonObject, type PurserError } from '../kernel/index.js';
import type { Actor, Author, EventDetails } from '../trail/index.js';
import type { Download } from './reply.js';

export interface Progress {
  /** Rows, bytes or steps so far. */
  readonly done: number;
  readonly total?: number;
}

/** A request's raw body, for an action that declares `upload`. */
export interface Upload {
  readonly stream: Readable;
  /** The size that the client announced, if any. */
  readonly size?: number;
}

/** What the transport knows about a call, apart from the caller. */
export interface CallOrigin {
  readonly transport: 'mcp' | 'rest' | 'script' | 'internal';
  /** The base URL of Purser's routes, as seen by this caller. */
  readonly baseUrl?: string;
  /** The request's headers, without credentials. A call from a script has the headers of the request that ran it. */
  readonly headers?: Readonly<IncomingHttpHeaders>;
  /** The address at the other end of the connection. Behind a proxy, that is the proxy. */
  readonly ip?: string;
  /** @internal Creates the signal lazily, because most calls finish too quickly to need cancellation. */
  readonly signal?: () => AbortSignal;
  /** @internal */
  readonly onProgress?: (progress: Progress) => void;
  /** @internal */
  readonly upload?: Upload;
  /** @internal Set if a signed link took the place of the key. */
  readonly link?: true;
  /** @internal */
  readonly traceId?: string;
  /** @internal The parent of new spans. It is the caller's span at first, and the call's own once the call is open. */
  readonly span?: SpanContext;
  /** The call that made this one. */
  readonly parentCallId?: string;
}

/** One call: its caller, its arguments and its database session. Services take it as their first argument. */
export class CallContext implements Author {
  /** Such as `e_write.ingest`, `tool_run` or `profiles.put`. */
  action = '';
  /** The raw arguments until the schema guard has run. Later guards see them normalised and validated. */
  arguments: JsonObject = {};
  idempotencyKey?: string;
  /** @internal Returns the details for the audit event of a failure. The code that declares that event sets it. */
  describeFailure?: (error: PurserError) => EventDetails;
  /** @internal What a guard has looked up, so that the action does not have to look it up again. */
  resolved?: object;
  /** @internal What the action returned, while plugins' interceptors run around it. */
  download?: Download;

  /** @internal Set by a call that revokes something. The reply then waits until the replicas' caches have expired. */
  outlastsCaches?: boolean;

  private steps?: Map<string, number>;
  private callId?: string;
  private generatedTraceId?: string;
  private abortSignal?: AbortSignal;

  /** @internal */
  constructor(
    public caller: Caller,
    readonly db: Session,
    readonly origin: CallOrigin,
    /** The maximum size of a reply. A list returns fewer items to stay within it. */
    readonly replyBytes: number,
  ) {}

  get id(): string {
    return (this.callId ??= newId('call'));
  }

  get traceId(): string {
    return this.origin.traceId ?? (this.generatedTraceId ??= randomHex(16));
  }

  /** Aborts when the caller cancels or disconnects. */
  get signal(): AbortSignal {
    return (this.abortSignal ??= this.origin.signal?.() ?? new AbortController().signal);
  }

  get actor(): Actor {
    const { credential, principal, profile } = this.caller;
    const actor = { principal, profile: profile.name, key_id: credential.keyId };
    if (credential.grant) return { ...actor, for: credential.grant.person };
    return credential.profiles.some((held) => held.id === profile.id) ? actor : { ...actor, assumed: true };
  }

  /** @internal Supports guards that read `context.switchToHttp().getRequest().headers`. */
  get headers(): Readonly<IncomingHttpHeaders> {
    return this.origin.headers ?? {};
  }

  /** @internal Supports guards that read `context.switchToHttp().getRequest().ip`. */
  get ip(): string | undefined {
    return this.origin.ip;
  }

  get profileId(): string {
    return this.caller.profile.id;
  }

  /** @internal Returns a name for the next step of this kind, such as `shop.refund#2`. A retry gets the same names. */
  countStep(kind: string): string {
    const count = ((this.steps ??= new Map<string, number>()).get(kind) ?? 0) + 1;
    this.steps.set(kind, count);
    return `${kind}#${count}`;
  }

  /** Cheap enough to call for each row, because the transport decides how often to notify the caller. */
  reportProgress(done: number, total?: number): void {
    this.origin.onProgress?.({ done, total });
  }
}

/** `PurserAuthGuard` puts the call on the request under this key. */
export const REQUEST_CALL = Symbol('purser:call');

/**
 * Returns the current call in a guard or an interceptor. It works on actions, and on controllers after
 * `PurserAuthGuard` has run.
 */
export function callOf(context: ArgumentsHost): CallContext {
  const call = findCall(context);
  if (call) return call;
  throw new Error(
    'callOf() works on Purser actions, and on a controller after PurserAuthGuard has run. ' +
      'In a global guard, check that context.getType() is "purser" first.',
  );
}

export function findCall(context: ArgumentsHost): CallContext | undefined {
  const first = context.getArgByIndex<CallContext | { [REQUEST_CALL]?: CallContext } | undefined>(0);
  return first instanceof CallContext ? first : first?.[REQUEST_CALL];
}
