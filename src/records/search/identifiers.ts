import type { Token } from './tokens.js';

/** Words joined by punctuation, or a name such as C++ or F#. */
const JOINED = /(?<![a-z\d])(?:[a-z\d]+(?:(?:[-_.@+:]+|(?<=\d),(?=\d{3}(?!\d)))[a-z\d]+)+|[a-z]+(?:\+\+|#)(?![a-z]))/gi;
/** Without one of these it is prose, such as "follow-up", which people also write as two words. */
const TECHNICAL = /[\d_@+#]/;
const GROUPED_NUMBER = /^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/;
const VERSION_PREFIX = /^v(?=\d+\.\d)/;

/** Each identifier as one more term, beside its parts. The parts alone cannot tell 1.2.3 from 3.2.1, or C++ from C. */
export function identifiersIn(text: string): Token[] {
  return Array.from(text.matchAll(JOINED))
    .filter(([identifier]) => TECHNICAL.test(identifier))
    .map(({ 0: identifier, index: at }) => ({ term: spellingOf(identifier.toLowerCase()), at }));
}

function spellingOf(identifier: string): string {
  return GROUPED_NUMBER.test(identifier) ? identifier.replaceAll(',', '') : identifier.replace(VERSION_PREFIX, '');
}
