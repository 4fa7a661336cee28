export { idfOf, termScore } from './bm25.js';
export type { Token } from './identifiers.js';
export { termsOf, tokensOf } from './tokens.js';
export { LANGUAGES, type Language } from './languages.js';
export { readFrontMatter } from './front-matter.js';
export { shortened } from './shortened.js';
