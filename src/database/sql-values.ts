/** Collects the bound values of a query that is put together from parts. */
export class SqlValues {
  readonly values: unknown[] = [];

  /** Binds the value, and returns its placeholder. */
  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }
}
