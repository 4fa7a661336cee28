export interface Token {
  readonly term: string;
  /** Where it starts in the text. */
  readonly at: number;
}

const LANGUAGE = String.raw`[a-z]+(?:\+\+|#)(?![a-z])`;
const SEPARATOR = String.raw`[-_.@+]+|::|(?<=\d),(?=\d{3}(?!\d))`;
/** A name such as C++ or F#, or words joined by punctuation. */
const IDENTIFIERS = new RegExp(String.raw`(?<![a-z\d])(?:${LANGUAGE}|[a-z\d]+(?:(?:${SEPARATOR})[a-z\d]+)+)`, 'gi');
/** Only a match that also fits this is an identifier. Others, such as "follow-up", are also written as two words. */
const TECHNICAL = /[\d_@+#:]|[a-z]{2}\.[a-z]{2}|-[a-z]+-/i;
const GROUPED_NUMBER = /^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/;
const PREFIXED_VERSION = /^v((\d+)\.\d.*)/;

/** Returns each identifier as an extra term. Its parts alone cannot distinguish 1.2.3 from 3.2.1, or C++ from C. */
export function identifiersIn(text: string): Token[] {
  return Array.from(text.matchAll(IDENTIFIERS))
    .filter(([identifier]) => TECHNICAL.test(identifier))
    .flatMap(({ 0: identifier, index: at }) => termsFor(identifier.toLowerCase()).map((term) => ({ term, at })));
}

function termsFor(identifier: string): string[] {
  if (GROUPED_NUMBER.test(identifier)) return [identifier.replaceAll(',', '')];
  // "v1.2" also gets the terms "1.2" and "1", so that a search for "1.2" matches it.
  return PREFIXED_VERSION.exec(identifier)?.slice(1) ?? [identifier];
}
