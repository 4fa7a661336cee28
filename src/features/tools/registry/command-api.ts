import type { CallContext } from '../../../core/actions/index.js';
import type { Session } from '../../../core/database/index.js';
import type { StoredFile } from '../../../core/files/index.js';
import { PurserError, type JsonObject } from '../../../core/kernel/index.js';

/** The rows of a `@Rows` parameter. All are valid before the command starts, and they can be read more than once. */
export interface RowStream<Row> extends AsyncIterable<Row> {
  readonly count: number;
  /** The same rows in arrays of `size`. The last array may be shorter. This is much faster than one row at a time. */
  batches(size?: number): AsyncIterable<Row[]>;
}

export interface AttachedFile extends StoredFile {
  /** Store it, to open or release the file in a later call. */
  readonly id: string;
  /** What the file belongs to, as named by the caller. */
  readonly element: string;
  readonly name: string;
}

/** A command's second argument. */
export interface CommandContext {
  readonly callId: string;
  /** @internal For `CallerFiles`. */
  readonly call: CallContext;
  readonly caller: {
    readonly principal: string;
    readonly profile: string;
    /** The person for whom a connected agent acts. */
    readonly for?: string;
    readonly attributes?: Readonly<Record<string, string>>;
  };
  /** SQL, and TypeORM as `db.manager`. In a writing command that is not external, it is the call's transaction. */
  readonly db: Session;
  /** Aborts at the time limit, or when the caller cancels. After that, `db` rejects queries. */
  readonly signal: AbortSignal;
  readonly files: readonly AttachedFile[];
  /** @internal The caller's `max_rows`. A driver can use it to fetch less. */
  readonly maxRows?: number;
  /** @internal Whether a mask applies. A driver must then drop free text, and must not log the upstream's messages. */
  readonly isMasked?: boolean;
  /** @internal If the call then fails, the caller gets this text as `upstream`, with the call's secrets masked. */
  readonly showError: (text: string) => void;
  /** Cheap enough to call for each row. */
  readonly progress: (done: number, total?: number) => void;
  /** Opens a file that an earlier call attached. */
  readonly openFile: (id: string) => Promise<StoredFile>;
  /** Releases an attached file, so that its content can be deleted. */
  readonly releaseFile: (id: string) => Promise<void>;
}

/** Yields rows, or arrays of rows. It is read after the command returns, within its transaction and time limit. */
export type Table = Iterable<object> | AsyncIterable<object>;

/** Use it instead of a table for text or bytes that are not rows. It is stored unchanged, and `into` ignores it. */
export class WholeFile {
  constructor(
    readonly bytes: Buffer,
    readonly extension: string,
  ) {}
}

export interface CommandResult {
  /** A few values for the agent to read. */
  readonly detail?: object;
  /** Each table is written to a file. */
  readonly tables?: Readonly<Record<string, Table | WholeFile>>;
  /** @internal The parts that a driver has dropped because of a mask. */
  readonly withheld?: readonly string[];
}

/** Throw it to refuse a call for a business reason. `reason` is a code, and `detail` holds values, never prose. */
export class CommandRefusal extends PurserError {
  constructor(
    readonly reason: string,
    detail: JsonObject = {},
  ) {
    super('command_refused', { reason, detail });
  }
}

/**
 * Throw it from an external command that cannot tell whether it took effect, as when a request got no response. A retry
 * with the same idempotency key then does not run it again. `reason` is a code, and `detail` holds values.
 */
export class OutcomeUnknown extends PurserError {
  constructor(reason = 'no_answer', detail: JsonObject = {}) {
    super('outcome_unknown', { reason, detail });
  }
}

/**
 * A refusal from another system that may already have done the work. The caller gets `command_refused`, but a retry
 * with the same idempotency key does not run the command again, and an approval stays used.
 */
export class UncertainRefusal extends CommandRefusal {}
