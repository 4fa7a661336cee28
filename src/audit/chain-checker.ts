import { canonicalJson } from '../kernel/index.js';
import { FIRST_PREV_HASH, hashData, hashEnvelope, type AuditEvent } from '../trail/index.js';

export type ChainFault = 'sequence' | 'link' | 'envelope' | 'data';

/** Checks a chain one event at a time, in constant memory. */
export class ChainChecker {
  /** How many events have been found sound. The first bad `seq` is one more. */
  events = 0;
  lastHash = FIRST_PREV_HASH;

  /** Takes the next event, and says what is wrong with it, if anything. */
  check(event: AuditEvent): ChainFault | undefined {
    if (event.seq !== this.events + 1) return 'sequence';
    if (event.prev_hash !== this.lastHash) return 'link';
    if (event.hash !== hashEnvelope(event)) return 'envelope';
    const erased = event.data === null && event.salt === null;
    if (!erased && event.data_hash !== hashData(event.salt ?? '', canonicalJson(event.data))) return 'data';
    this.events++;
    this.lastHash = event.hash;
    return undefined;
  }
}
