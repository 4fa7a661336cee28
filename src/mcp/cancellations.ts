import { Injectable } from '@nestjs/common';
import type { Credential } from '../access/index.js';
import { Errors } from '../kernel/index.js';

/**
 * Under the 2025 revisions a client cancels by naming a request's id, which is unique only to that client. So a
 * notice reaches a call only if it is the one call under way here with that credential and that id.
 */
@Injectable()
export class Cancellations {
  private readonly underWay = new Map<string, Set<AbortController>>();

  async track<Result>(credential: Credential, id: unknown, controller: AbortController, work: () => Promise<Result>) {
    const key = keyOf(credential, id);
    const calls = this.underWay.get(key) ?? new Set();
    this.underWay.set(key, calls.add(controller));
    try {
      return await work();
    } finally {
      calls.delete(controller);
      if (calls.size === 0) this.underWay.delete(key);
    }
  }

  cancel(credential: Credential, id: unknown): void {
    const [only, ...others] = this.underWay.get(keyOf(credential, id)) ?? [];
    if (others.length === 0) only?.abort(Errors.cancelled());
  }
}

function keyOf({ principal, keyId, token }: Credential, requestId: unknown): string {
  return JSON.stringify([principal, keyId ?? token?.digest, requestId]);
}
