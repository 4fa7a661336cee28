import { relative, sep } from 'node:path';

/** How an import of records reads a file, by its name. `undefined` means that it cannot be imported. */
export function importKindOf(path: string): 'markdown' | 'text' | 'rows' | undefined {
  if (/\.(?:md|markdown|mdx)$/i.test(path)) return 'markdown';
  if (/\.(?:jsonl|ndjson|json|csv|tsv|xlsx)$/i.test(path)) return 'rows';
  return /(?:\.(?:txt|text|rst|adoc)|(?:^|[/\\])[^./\\]+)$/i.test(path) ? 'text' : undefined;
}

/** The key of a local document: its path from the working folder, or its whole path if it is outside that. */
export function localKeyOf(path: string, workingFolder: string): string {
  const inside = relative(workingFolder, path);
  return (inside.split(sep)[0] === '..' ? path : inside).split(sep).join('/');
}
