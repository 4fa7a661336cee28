export interface Placeholder {
  readonly name: string;
  /** `cast` stands before `::`, and `test` before `IS NULL` or the like, which tells PostgreSQL nothing of a type. */
  readonly use: 'plain' | 'cast' | 'test';
}

export interface Statement {
  readonly parts: readonly (string | Placeholder)[];
  /** The first word, in lower case. */
  readonly verb?: string;
  readonly fault?: 'unclosed_quote' | 'one_statement' | 'named_placeholders';
}

const LETTER = String.raw`A-Za-z_\u0080-\uffff`;
const ESCAPED = String.raw`'(?:[^'\\]|\\[^]|'')*'`;
const TOKEN = new RegExp(
  [
    String.raw`(?<blank>\s+|--[^\n\r]*)`,
    String.raw`[eE]${ESCAPED}(?:[ \t]*[\n\r]\s*${ESCAPED})*|'[^']*'|"[^"]*"`,
    String.raw`(?<tag>\$(?:[${LETTER}][${LETTER}\d]*)?\$)(?:[^]*?\k<tag>)`,
    String.raw`(?<unclosed>[eE]?'|"|\$(?:[${LETTER}][${LETTER}\d]*)?\$)`,
    String.raw`(?<word>[${LETTER}][${LETTER}\d$]*)`,
    String.raw`(?<numbered>\$\d)`,
    String.raw`::|:(?<name>[${LETTER}][${LETTER}\d]*)|[^]`,
  ].join('|'),
  'y',
);

/** Splits SQL at its `:name` placeholders. It follows PostgreSQL's own rules for what is quoted or a comment. */
export function parseStatement(sql: string): Statement {
  const parts: (string | Placeholder)[] = [];
  let [text, brackets, ended] = ['', 0, false];
  let verb: string | undefined;
  for (let at = 0; at < sql.length;) {
    const { token, blank, unclosed, word, numbered, name } = tokenAt(sql, at);
    // In `list[1:n]` the colon makes a slice.
    const isSlice = brackets > 0 && /[\w)\]"]/.test(sql.charAt(at - 1));
    at += token.length;
    if (unclosed) return { parts, fault: 'unclosed_quote' };
    if (numbered) return { parts, fault: 'named_placeholders' };
    ended ||= token === ';';
    if (ended && !blank && token !== ';') return { parts, fault: 'one_statement' };
    if (ended) continue;

    verb ??= word?.toLowerCase();
    brackets += Number(token === '[') - Number(token === ']');
    if (name === undefined || isSlice) text += token;
    else {
      parts.push(text, { name, use: useBefore(sql.slice(at)) });
      text = '';
    }
  }
  return { parts: [...parts, text], verb };
}

export function placeholdersOf({ parts }: Statement): string[] {
  return [...new Set(parts.flatMap((part) => (typeof part === 'string' ? [] : part.name)))];
}

function tokenAt(sql: string, at: number): { token: string } & Partial<Record<string, string>> {
  if (sql.startsWith('/*', at)) return commentAt(sql, at);
  TOKEN.lastIndex = at;
  const match = TOKEN.exec(sql);
  return { ...match?.groups, token: match?.[0] ?? sql.slice(at) };
}

/** Block comments nest. */
function commentAt(sql: string, at: number): ReturnType<typeof tokenAt> {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(at).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return { token: sql.slice(at, at + index + 2), blank: mark };
  }
  return { token: '/*', unclosed: '/*' };
}

function useBefore(rest: string): Placeholder['use'] {
  if (/^\s*::/.test(rest)) return 'cast';
  return /^\s+(?:is\s+(?:not\s+)?|is|not)null\b/i.test(rest) ? 'test' : 'plain';
}
