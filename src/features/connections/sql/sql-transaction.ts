import { CallErrors } from '../../tools/index.js';

export type Mode = 'READ ONLY' | 'READ WRITE';

export interface Query {
  readonly text: string;
  readonly values: unknown[];
}

export interface Fetched {
  /** Each row as JSON. Absent for a statement that has no columns. */
  readonly rows?: string[];
  /** The number of rows returned, or of rows changed if the statement has no columns. */
  readonly count: number;
  /** The first value that MySQL generated for an `AUTO_INCREMENT` column. */
  readonly insertId?: number | string;
}

export interface TransactionOptions {
  readonly mode: Mode;
  readonly seconds: number;
  readonly signal: AbortSignal;
  /** Gets the database's own message when a statement fails. */
  readonly onError: (message: string) => void;
  /** Lets the next call have a connection. */
  readonly releaseShare: () => void;
  readonly onRelease: () => void;
}

/** One command's transaction on a pooled connection. Its first statement begins it. Its creator must call `end`. */
export abstract class SqlTransaction {
  protected released = false;
  protected aborted?: { readonly reason: unknown };
  private stopWaiting?: (reason: unknown) => void;

  constructor(protected readonly options: TransactionOptions) {
    options.signal.addEventListener('abort', this.onAbort);
  }

  /** Runs one statement, and yields its rows in batches that keep memory use constant. */
  abstract run(query: Query, maxRows?: number): AsyncGenerator<Fetched>;

  abstract commit(): Promise<void>;

  /** Rolls back unless committed, resets the session, and gives the connection back. Nobody has to wait for that. */
  abstract end(): void;

  /** Asks the server to stop the running statement. Closing the socket would not stop it. */
  protected abstract cancel(): void;

  protected abstract giveBack(destroy: boolean): void;

  /** Returns what the caller gets for a driver's error. */
  protected abstract explain(error: unknown): unknown;

  /** Cancels the statement and closes the connection, which rolls the transaction back. */
  readonly abortWith = (reason: unknown): void => {
    if (this.released) return;
    this.aborted = { reason };
    this.stopWaiting?.(reason);
    this.cancel();
    this.release(true);
  };

  /** Ends the transaction at the connection's timeout, unless the returned timer is cleared. */
  startTimer(): NodeJS.Timeout {
    return setTimeout(() => {
      this.abortWith(this.timedOut());
    }, this.options.seconds * 1000);
  }

  protected timedOut(): Error {
    return CallErrors.command_timeout({ limit: this.options.seconds });
  }

  /** The call is over, so its signal must not close a connection that can be reused. */
  protected ignoreSignal(): void {
    this.options.signal.removeEventListener('abort', this.onAbort);
  }

  protected release(destroy: boolean): void {
    if (this.released) return;
    this.released = true;
    this.ignoreSignal();
    this.giveBack(destroy);
    this.options.onRelease();
  }

  /** The timer covers a server that stops responding, and a statement that turns the server's own timeout off. */
  protected async wait<Result>(work: () => Promise<Result>): Promise<Result> {
    this.assertNotAborted();
    const timer = this.startTimer();
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.stopWaiting = reject;
        work().then(resolve, reject);
      });
    } catch (error) {
      this.assertNotAborted();
      throw this.explain(error);
    } finally {
      clearTimeout(timer);
    }
  }

  protected assertNotAborted(): void {
    if (this.aborted) throw this.aborted.reason;
  }

  private readonly onAbort = (): void => {
    this.abortWith(this.options.signal.reason);
  };
}
