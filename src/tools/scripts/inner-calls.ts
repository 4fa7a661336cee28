import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Credentials, type Credential } from '../../access/index.js';
import {
  ActionRegistry,
  Dispatcher,
  type CallContext,
  type Download,
  type Reply,
  type Upload,
} from '../../actions/index.js';
import { Errors, type JsonObject } from '../../kernel/index.js';

/** Makes a call for one script. */
export type InnerCall = (action: string, sent: JsonObject, upload?: Upload) => Promise<Reply | Download>;

/** All that a script does outside its sandbox is an ordinary call by its caller, on the path of every other call. */
@Injectable()
export class InnerCalls {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly actions: ActionRegistry,
    private readonly credentials: Credentials,
  ) {}

  under(parent: CallContext, signal: AbortSignal): InnerCall {
    const { traceId, id: parentCallId } = parent;
    const { baseUrl, span } = parent.origin;
    const origin = { transport: 'script', baseUrl, span, traceId, parentCallId } as const;
    return async (action, sent, upload) => {
      for (;;) {
        const credential = await this.currentCredential(parent);
        signal.throwIfAborted();
        const reply = await this.dispatcher.dispatch({
          credential,
          origin: { ...origin, upload, signal: () => signal },
          action: this.actions.get(action),
          sent: { ...sent, agent_profile: parent.caller.profile.name },
        });
        if (reply.ok || reply.error !== 'rate_limited' || typeof reply.retry_after_ms !== 'number') return reply;
        await sleep(reply.retry_after_ms, undefined, { signal });
      }
    };
  }

  /** A key can be revoked, a token expire, and a grant taken away, while the script runs. */
  private async currentCredential({ caller, db }: CallContext): Promise<Credential> {
    const current = await this.credentials.byReference(db, this.credentials.referenceTo(caller.credential));
    if (!current) throw Errors.unauthenticated().denied();
    return current;
  }
}
