import type { CallContext } from '../actions/index.js';

export const MAX_REACHED = 1000;

export interface Reached {
  readonly kind: 'events' | 'lane' | 'target';
  readonly name: string;
  /** Verbs, such as `read`. */
  readonly may: string[];
}

/** Reports what a profile may do in one feature. A subclass asks the code that enforces it, so the two agree. */
export abstract class ReachReporter {
  /** The call is made under that profile, which may lack the feature's scopes. It must write no event. */
  abstract report(call: CallContext): Promise<Reached[]>;
}

export function verbsOf(may: Record<string, boolean>): string[] {
  return Object.keys(may).filter((verb) => may[verb]);
}
