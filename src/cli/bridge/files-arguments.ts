import { invalidArguments } from '../../kernel/common-errors.js';
import type { JsonObject } from '../../kernel/json.js';

const COMMON = ['action', 'agent_profile', 'idempotency_key'];

/** The arguments of one `files` action. The server's validators would load Nest, and these few need little. */
export class FilesArguments {
  constructor(
    private readonly sent: JsonObject,
    allowed: readonly string[],
  ) {
    const isUnknown = (field: string) => !COMMON.includes(field) && !allowed.includes(field) && !this.isBlank(field);
    const field = Object.keys(sent).find(isUnknown);
    if (field !== undefined) throw invalidArguments({ field, rule: 'unknown_field', allowed });
  }

  text(field: string): string {
    const value = this.sent[field];
    if (typeof value === 'string') return value;
    throw invalidArguments(
      this.isBlank(field) ? { field, rule: 'required' } : { field, rule: 'type', expected: 'string' },
    );
  }

  optionalText(field: string): string | undefined {
    return this.isBlank(field) ? undefined : this.text(field);
  }

  count(field: string, fallback: number, most = Number.MAX_SAFE_INTEGER): number {
    if (this.isBlank(field)) return fallback;
    const sent = this.sent[field];
    const value = typeof sent === 'string' || typeof sent === 'number' ? Number(sent) : NaN;
    if (!Number.isInteger(value)) throw invalidArguments({ field, rule: 'type', expected: 'integer' });
    if (value < 1) throw invalidArguments({ field, rule: 'min', limit: 1 });
    if (value > most) throw invalidArguments({ field, rule: 'max', limit: most });
    return value;
  }

  private isBlank(field: string): boolean {
    return (this.sent[field] ?? '') === '';
  }
}
