import { FairSemaphore, headroomOf, type Release } from '../kernel/index.js';
import { DatabaseUnavailable } from './failures.js';
import type { Statement } from './statement-batch.js';

/**
 * Identifies whose share of the pool a connection counts against: a principal, or a symbol for the work of several. The
 * server's own work has no share limit. It uses `undefined`, or a job. Each job has its own queue, so that it does not
 * delay requests.
 */
export type Holder = string | symbol | { readonly job: string } | undefined;

/** Who asks for a connection, and for how much work. */
export interface Borrower {
  readonly holder: Holder;
  readonly use: 'transaction' | 'statement';
}

/**
 * Decides who gets the next connection. There are three nested limits: transactions leave one connection for single
 * statements, which are mostly reads, and principals leave one for the server. Of 16 connections, all principals
 * together get 15, and their transactions 14. One principal gets 10, and its transactions 9.
 */
export class PoolShares {
  private readonly transactions: FairSemaphore;
  private readonly principals: FairSemaphore;
  private readonly connections: FairSemaphore;

  constructor(
    size: number,
    private readonly waitMs: number,
  ) {
    // With only two connections, reads and the server share the one that transactions cannot use.
    const forPrincipals = size > 2 ? size - Math.ceil(size / 16) : size;
    const headroom = headroomOf(forPrincipals);
    this.transactions = new FairSemaphore(Math.max(forPrincipals - 1, 1), headroom);
    this.principals = new FairSemaphore(forPrincipals, headroom);
    this.connections = new FairSemaphore(size, 0);
  }

  get waiting(): number {
    return this.transactions.waiting + this.principals.waiting + this.connections.waiting;
  }

  async acquire(borrower: Borrower): Promise<Release> {
    const wait = { deadline: performance.now() + this.waitMs, timedOut: () => timedOut(borrower) };
    const permits: Release[] = [];
    const release = () => {
      for (const permit of permits) permit();
    };
    try {
      for (const limit of this.limitsOf(borrower)) permits.unshift(await limit.acquire(borrower.holder, wait));
      return release;
    } catch (error) {
      release();
      throw error;
    }
  }

  private limitsOf({ holder, use }: Borrower): FairSemaphore[] {
    if (holder === undefined || typeof holder === 'object') return [this.connections];
    if (use === 'statement') return [this.principals, this.connections];
    return [this.transactions, this.principals, this.connections];
  }
}

function timedOut({ holder }: Borrower): Error {
  const share = typeof holder === 'string' ? ` within the share of the principal "${holder}"` : '';
  return new DatabaseUnavailable(`No database connection came free in time${share}.`);
}

/** Batched lookups and group commits carry the work of several principals, so they have their own share. */
export const BATCHED_LOOKUPS: Borrower = { holder: Symbol('shared trips'), use: 'statement' };

/**
 * The first statement of a shared round trip. If one member has to wait for a lock, the batch fails quickly. Each
 * member is then retried separately, and waits within its own principal's share.
 */
export const SHORT_LOCK_WAIT: Statement = { text: "SELECT set_config('lock_timeout', '50ms', true)" };
