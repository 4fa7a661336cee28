import pg from 'pg';
import { BATCHED_LOOKUPS, SHORT_LOCK_WAIT, type Holder } from './pool-shares.js';
import type { GuardedPool } from './pool.js';
import { StatementBatch, type Statement } from './statement-batch.js';

/** While this many groups are in flight, new transactions wait and form the next group. */
const MAX_IN_FLIGHT = 2;
/**
 * A group of this size is sent at once, so the database works on it while this thread prepares the next. A smaller one
 * waits until the requests that have already arrived are handled. It also waits for the group in flight, whose locks
 * and flush would delay it anyway.
 */
const FULL_GROUP = 8;
const MAX_GROUP_SIZE = 64;
/** A larger transaction would delay the others in its group. */
const MAX_MEMBER_LENGTH = 32_000;

/** An insert whose only parameter is a JSON array of rows. Inserts with the same SQL can be merged into one. */
export interface Insert extends Statement {
  readonly rows: string;
}

interface Member {
  readonly holder: Holder;
  readonly inserts: readonly Insert[];
  readonly resolve: (outcome?: unknown) => void;
  readonly reject: (error: unknown) => void;
}

export function canCommitInGroup(statements: readonly Statement[]): statements is readonly Insert[] {
  const lengths = statements.map((statement) => (statement as Partial<Insert>).rows?.length ?? Infinity);
  return lengths.reduce((sum, length) => sum + length, 0) <= MAX_MEMBER_LENGTH;
}

/**
 * Commits small, insert-only transactions together. They share their statements, one round trip and one flush to disk.
 * Each one is still atomic, and resolves only after that flush.
 */
export class GroupCommit {
  private readonly waiting: Member[] = [];
  /** Members of a rejected group that are being retried separately. They may be waiting for a lock. */
  private readonly retrying = new Set<Member>();
  private inFlight = 0;
  /** Set while a group waits for its connection. */
  private gathering = false;
  private timer?: NodeJS.Immediate;

  constructor(private readonly pool: GuardedPool) {}

  commit(holder: Holder, inserts: readonly Insert[]): Promise<unknown> {
    // If the holder has a retry in flight, this insert would probably wait for the same lock and fail its group.
    for (const member of this.retrying) if (member.holder === holder) return this.sendAlone(holder, inserts);
    return new Promise((resolve, reject) => {
      this.waiting.push({ holder, inserts, resolve, reject });
      this.sendSoon();
    });
  }

  private sendSoon(): void {
    if (this.waiting.length >= FULL_GROUP) process.nextTick(this.sendIfDue);
    else if (this.waiting.length > 0 && this.inFlight === 0) {
      this.timer ??= setImmediate(() => {
        this.timer = undefined;
        this.sendIfDue();
      });
    }
  }

  private readonly sendIfDue = (): void => {
    const least = this.inFlight === 0 ? 1 : FULL_GROUP;
    if (this.gathering || this.waiting.length < least || this.inFlight >= MAX_IN_FLIGHT) return;
    this.gathering = true;
    void this.sendGroup();
  };

  private async sendGroup(): Promise<void> {
    let group: Member[] | undefined;
    this.inFlight++;
    try {
      await this.pool.borrow(BATCHED_LOOKUPS, (client) => {
        // The group is formed only once there is a connection, so that no member waits for the pool timeout twice.
        group = this.waiting.splice(0, MAX_GROUP_SIZE);
        this.gathering = false;
        this.sendSoon();
        return new StatementBatch([SHORT_LOCK_WAIT, ...merged(group)]).run(client);
      });
      for (const member of group ?? []) member.resolve();
    } catch (error) {
      if (!group) this.gathering = false;
      this.fail(group ?? this.waiting.splice(0), error);
    }
    this.inFlight--;
    this.sendSoon();
  }

  /**
   * If PostgreSQL rejected the group, nothing was stored, so each member is retried separately. After any other failure
   * the group may have been stored, so there is no retry.
   */
  private fail(group: readonly Member[], error: unknown): void {
    for (const member of group) {
      if (error instanceof pg.DatabaseError) void this.retry(member);
      else member.reject(error);
    }
  }

  private async retry(member: Member): Promise<void> {
    this.retrying.add(member);
    await this.sendAlone(member.holder, member.inserts).then(member.resolve, member.reject);
    this.retrying.delete(member);
  }

  private sendAlone(holder: Holder, inserts: readonly Insert[]): Promise<unknown> {
    return this.pool.borrow({ holder, use: 'transaction' }, (client) => new StatementBatch(inserts).run(client));
  }
}

/** Merges the rows of members that have the same statements in the same order. A batch is an implicit transaction. */
function merged(group: readonly Member[]): Statement[] {
  const kinds: [Member, ...Member[]][] = [];
  for (const member of group) {
    const kind = kinds.find(([first]) => haveSameTexts(first.inserts, member.inserts));
    if (kind) kind.push(member);
    else kinds.push([member]);
  }
  return kinds.flatMap((members) =>
    members[0].inserts.map(({ text }, step) => {
      const rows = members.map(({ inserts }) => inserts[step]?.rows.slice(1, -1));
      return { text, values: [`[${rows.join()}]`] };
    }),
  );
}

function haveSameTexts(one: readonly Statement[], other: readonly Statement[]): boolean {
  return one.length === other.length && one.every(({ text }, step) => text === other[step]?.text);
}
