import { Injectable } from '@nestjs/common';
import { Database } from '../../../core/database/index.js';
import { BudgetStore, type Posting } from './budget.store.js';

export type LimitedPosting = Posting & { readonly limit: bigint };

interface Group {
  postings: readonly LimitedPosting[];
  readonly result: Promise<boolean>;
}

class PastLimit extends Error {}

/**
 * Spends for several calls in one transaction. Otherwise calls on one budget would queue for its row, each with a flush
 * to disk. The calls that arrive during one commit share the next commit.
 */
@Injectable()
export class GroupSpender {
  private readonly waiting = new Map<string, Group>();
  private readonly last = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: BudgetStore,
    private readonly database: Database,
  ) {}

  /** Returns false, with nothing spent, if the whole group does not fit. Each of its calls must then try alone. */
  spend(principal: string, postings: readonly LimitedPosting[]): Promise<boolean> {
    const key = JSON.stringify(postings.map(({ account, limit }) => [account, String(limit)]));
    const open = this.waiting.get(key);
    if (open) {
      open.postings = open.postings.map((one, at) => ({ ...one, units: one.units + (postings[at]?.units ?? 0n) }));
      return open.result;
    }
    const result = (this.last.get(key) ?? Promise.resolve()).then(() => {
      this.waiting.delete(key);
      return this.commit(principal, group.postings);
    });
    const group: Group = { postings, result };
    const settled: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.last.get(key) === settled && this.last.delete(key));
    this.waiting.set(key, group);
    this.last.set(key, settled);
    return result;
  }

  private async commit(principal: string, postings: readonly LimitedPosting[]): Promise<boolean> {
    const db = this.database.session(principal);
    try {
      await db.transaction(async () => {
        for (const posting of postings) if ((await this.store.add(db, posting)) > posting.limit) throw new PastLimit();
      });
      return true;
    } catch (error) {
      if (error instanceof PastLimit) return false;
      throw error;
    }
  }
}
