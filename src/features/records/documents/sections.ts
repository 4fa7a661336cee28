import { posix } from 'node:path';
import MarkdownIt from 'markdown-it';
import { MAX_CONTENT_LENGTH, withoutHalfCharacter } from '../fields.js';
import { splitFrontMatter } from './front-matter.js';

/** A section is split between its blocks at about this length. One block may fill a whole record. */
const TARGET_LENGTH = 4000;
const MAX_HEADING_LENGTH = 200;

// Only the blocks are needed. HTML is on, so that a heading inside an HTML comment is ignored.
const markdown = new MarkdownIt({ html: true });
markdown.core.ruler.enableOnly(['block']);

export interface Section {
  /** Unique in its document. It stays the same when other sections, or the document's title, change. */
  readonly name: string;
  readonly content: string;
}

interface Outline {
  readonly headings: string[];
  readonly blocks: string[];
}

/** Cuts a document into the texts of its records. Each starts with the document's title and its own headings. */
export function sectionsOf(
  source: string,
  { key, isMarkdown, field }: { key: string; isMarkdown: boolean; field: string },
) {
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const {
    body,
    title: declared,
    properties,
  } = isMarkdown ? splitFrontMatter(text, field) : { body: text, properties: [] };
  const { top, outlines } = isMarkdown
    ? outline(body)
    : { outlines: [{ headings: [], blocks: body.split(/(?<=\n[ \t]{0,80}\n)/) }] };
  const titles = [...new Set([declared, top].flatMap((one) => (one ? [shortened(one)] : [])))];
  if (titles.length === 0) titles.push(shortened(posix.parse(key).name));

  const counts = new Map<string, number>();
  const sections = outlines.flatMap(({ headings, blocks }, at): Section[] => {
    const lead = [...titles, ...headings].join(' > ');
    const parts = packed(blocks, MAX_CONTENT_LENGTH - lead.length - '\n\n'.length);
    // A heading with nothing under it is kept, unless the sections below it repeat it.
    const isParent = (outlines[at + 1]?.headings.length ?? 0) > headings.length;
    const standsAlone = !isParent && (headings.length > 0 || (top !== undefined && outlines.length === 1));
    return (parts.length === 0 && standsAlone ? [''] : parts).map((part) => {
      const name = headings.join(' > ');
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return { name: count > 1 ? `${name}\n${count}` : name, content: part ? `${lead}\n\n${part}` : lead };
    });
  });
  return { sections, properties };
}

/** `top` is the document's only heading of the first level, if it starts with that. It is the title of all sections. */
function outline(body: string): { top?: string; outlines: Outline[] } {
  const lines = body.split('\n');
  const tokens = markdown.parse(body, {});
  const blocks = tokens.flatMap(({ map, level, nesting, type, tag }, at) => {
    const isHeading = type === 'heading_open' && level === 0;
    const heading = isHeading
      ? { depth: Number(tag.slice(1)), text: shortened(tokens[at + 1]?.content ?? '') }
      : undefined;
    // A long list may be split between its items.
    const starts = map && nesting >= 0 && (level === 0 || (level === 1 && type === 'list_item_open'));
    return starts ? [{ start: map[0], end: map[1], heading }] : [];
  });
  const headings = blocks.flatMap(({ heading }) => heading ?? []);
  const top =
    headings[0]?.depth === 1 && headings.filter(({ depth }) => depth === 1).length === 1 ? headings[0] : undefined;

  const outlines: Outline[] = [{ headings: [], blocks: [] }];
  let [path, next]: [typeof headings, number] = [[], 0];
  /** It takes every line up to the next block, so that link definitions, which are no blocks, are kept too. */
  const takeUntil = (line: number) => {
    if (line > next) outlines.at(-1)?.blocks.push(`${lines.slice(next, line).join('\n')}\n`);
    next = line;
  };
  for (const { start, end, heading } of blocks) {
    takeUntil(start);
    if (!heading) continue;
    next = end;
    if (heading === top) continue;
    path = [...path.filter(({ depth }) => depth < heading.depth), heading];
    outlines.push({ headings: path.map(({ text }) => text), blocks: [] });
  }
  takeUntil(lines.length);
  return { top: top?.text, outlines };
}

function packed(blocks: string[], maxLength: number): string[] {
  const parts: string[] = [];
  let part = '';
  for (const block of blocks.flatMap((one) => cut(one, maxLength))) {
    if (part.length + block.length > TARGET_LENGTH) {
      parts.push(part);
      part = '';
    }
    part += block;
  }
  return [...parts, part].map((one) => one.replace(/^(?:[ \t]*\n)+/, '').trimEnd()).filter((one) => one !== '');
}

/** A block that fits no record is cut between lines, or else between words, or else between characters. */
function cut(block: string, maxLength: number): string[] {
  if (block.trimEnd().length <= maxLength) return [block];
  const pieces: string[] = [];
  for (let start = 0; start < block.length;) {
    const window = block.slice(start, start + TARGET_LENGTH);
    const piece = window.slice(0, window.lastIndexOf('\n') + 1 || window.lastIndexOf(' ') + 1 || undefined);
    pieces.push(withoutHalfCharacter(piece));
    start += pieces.at(-1)?.length ?? 0;
  }
  return pieces;
}

function shortened(heading: string): string {
  return withoutHalfCharacter(heading.slice(0, MAX_HEADING_LENGTH)).replace(/\s+/g, ' ').trim();
}
