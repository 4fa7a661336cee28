import type { JsonObject } from '../../../core/kernel/index.js';
import type { PagingSpec } from '../http/http.dto.js';
import { plainName } from '../http/unique-names.js';
import { stringOf } from './document.js';
import type { Place, SuccessResponse } from './responses.js';

// Names are compared in lower case and without punctuation, so `page_token`, `pageToken` and `page[token]` are one.

const CURSOR_PARAM =
  /^(?:(?:start|next|page|pagination)?cursor|(?:next)?page(?:token|key)|(?:next|continuation|pagination|skip|start)token|(?:page)?after|marker|continue|next)$/;
const LAST_ID_PARAM = /^(?:startingafter|startafter|afterid|after)$/;
const PAGE_PARAM = /^(?:page|page(?:number|num|no|index))$/;
const OFFSET_PARAM = /^(?:(?:page)?offset|skip|start(?:at|index|position)?)$/;
const SIZE_PARAM = /^(?:perpage|pagesize|pagelimit|limit|count|size|maxresults|top)$/;

const NEXT_CURSOR =
  /(?:(?:next|end|after|continuation|pagination)(?:page)?(?:cursor|token|marker|key)|cursor|cursors?after|nextafter|continue)$/;
const NEXT = /next(?:page)?(?:url|uri|link|href)?$/;
const MORE = /(?:hasmore|hasnext(?:page)?|hasmore(?:pages|results|items)|istruncated|^more)$/;
const PAGE_COUNT = /(?:totalpages|pagecount|numpages|lastpage|pagingpages|paginationpages|^pages)$/;

/** The usual response field for a cursor parameter. It is used when the response is not described. */
const USUAL_NEXT = new Map(
  Object.entries({ cursor: 'next_cursor', page_token: 'next_page_token', pageToken: 'nextPageToken' }),
);

const bare = (name: unknown) =>
  String(name)
    .toLowerCase()
    .replace(/[^a-z]/g, '');

/** What a document's well-described lists do. Its other lists most likely do the same. */
export class PagingConventions {
  usesLinkHeader = false;
  /** Where the next cursor is, by the name of its parameter. */
  readonly nextPlaces = new Map<string, string>();

  learn(query: JsonObject[], response: SuccessResponse): void {
    const paging = new PagingDetector(query, response).described();
    this.usesLinkHeader ||= response.hasLinkHeader;
    if (paging?.by !== 'cursor' || !paging.param || !paging.next || paging.next.includes('.-1.')) return;
    // A place inside a section for metadata is less likely to be particular to one operation.
    if (!this.nextPlaces.get(paging.param)?.includes('.')) this.nextPlaces.set(paging.param, paging.next);
  }
}

/** Recognises how a list is paged from its query parameters and its response. */
export class PagingDetector {
  constructor(
    private readonly query: JsonObject[],
    private readonly response: SuccessResponse,
  ) {}

  /** The parameters that look as if they chose a page. */
  positionParams(): string[] {
    return [CURSOR_PARAM, LAST_ID_PARAM, PAGE_PARAM, OFFSET_PARAM]
      .flatMap((pattern) => this.param(pattern) ?? [])
      .filter((name) => !/^(?:start|after|next|continue)$/i.test(name) || this.param(SIZE_PARAM) !== undefined);
  }

  /** Paging that the operation itself shows. */
  described(): PagingSpec | undefined {
    const { response } = this;
    const hasList = response.lists().length > 0;
    const isEnvelope = Object.keys(response.schema.properties ?? {}).length <= 12;
    if (this.positionParams().length === 0 && !response.hasLinkHeader && !(hasList && isEnvelope)) return undefined;
    const cursor = this.byCursor();
    if (cursor) return cursor;
    if (response.hasLinkHeader && (hasList || response.places.length === 0)) return { by: 'link' };
    return hasList ? (this.byUrl() ?? this.byLastId() ?? this.byCounter()) : undefined;
  }

  /** Paging that only the rest of the document suggests. */
  inferred({ usesLinkHeader, nextPlaces }: PagingConventions): PagingSpec | undefined {
    const { response } = this;
    const param = this.param(CURSOR_PARAM);
    const isOpen = response.places.length === 0 || response.schema.additionalProperties === true;
    if (param !== undefined && response.schema.type !== 'array') {
      const next = nextPlaces.get(param) ?? (isOpen ? USUAL_NEXT.get(param) : undefined);
      if (next !== undefined) return { by: 'cursor', param, next, more: this.place(MORE, 'boolean') };
    }
    return usesLinkHeader && this.positionParams().length > 0 && response.lists().length > 0
      ? { by: 'link' }
      : undefined;
  }

  private byCursor(): PagingSpec | undefined {
    const page = this.query.find(
      ({ name, schema }) => bare(name) === 'page' && this.response.flatten(schema).type === 'string',
    );
    const param = this.param(CURSOR_PARAM) ?? stringOf(page?.name);
    if (param === undefined) return undefined;
    const next = this.place(NEXT_CURSOR, 'string') ?? this.places(NEXT, 'string').find((place) => !isUrl(place))?.[0];
    return next === undefined ? undefined : { by: 'cursor', param, next, more: this.place(MORE, 'boolean') };
  }

  private byUrl(): PagingSpec | undefined {
    const next = this.place(NEXT, 'string');
    return next === undefined ? undefined : { by: 'link', next };
  }

  /** The cursor is the id of the last row. A bare `after` may be a time, so it needs a flag for more rows too. */
  private byLastId(): PagingSpec | undefined {
    const [param, more, list] = [this.param(LAST_ID_PARAM), this.place(MORE, 'boolean'), this.response.mainList()];
    if (param === undefined || list === undefined || (more === undefined && bare(param) === 'after')) return undefined;
    const schema = list === '.' ? this.response.schema : this.response.places.find(([place]) => place === list)?.[1];
    const item = this.response.flatten(schema?.items);
    if (more === undefined && !item.properties?.id) return undefined;
    return {
      by: 'cursor',
      param,
      next: this.place(/^lastid$/, 'string') ?? `${list === '.' ? '' : `${list}.`}-1.id`,
      more,
    };
  }

  private byCounter(): PagingSpec | undefined {
    const page = this.param(PAGE_PARAM);
    const param = page ?? this.param(OFFSET_PARAM);
    const list = this.response.mainList();
    if (param === undefined || list === undefined) return undefined;
    const {
      type,
      minimum,
      default: start = minimum,
    } = this.response.flatten(this.query.find(({ name }) => name === param)?.schema);
    const pages = page === undefined ? undefined : this.place(PAGE_COUNT, 'integer');
    const isCounter = type === 'integer' || type === 'number' || pages !== undefined;
    if (!isCounter || !this.positionParams().includes(param)) return undefined;

    const by = page === undefined ? 'offset' : 'page';
    const first = start === 0 || start === 1 ? start : undefined;
    return {
      by,
      param: param === by ? undefined : param,
      start: by === 'page' ? (first ?? 1) : first === 1 ? first : undefined,
      pages,
      more: this.place(MORE, 'boolean'),
      table: this.response.lists().length > 1 ? plainName(list.replace(/.*\./, '')) : undefined,
    };
  }

  private param(pattern: RegExp): string | undefined {
    return stringOf(this.query.find(({ name }) => pattern.test(bare(name)))?.name);
  }

  private places(pattern: RegExp, type: string): Place[] {
    const isBackwards = (place: string) => /prev|before|(?:start|first)_?cursor/i.test(place);
    const hasType = (schema: Place[1]) => schema.type === type || (type === 'integer' && schema.type === 'number');
    return this.response.places.filter(
      ([place, schema]) => hasType(schema) && pattern.test(bare(place)) && !isBackwards(place),
    );
  }

  private place(pattern: RegExp, type: string): string | undefined {
    const found = this.places(pattern, type);
    return (found.find(([place]) => /next/i.test(place)) ?? found[0])?.[0];
  }
}

function isUrl([place, { format, description, example }]: Place): boolean {
  return (
    /ur[il]|link|href/i.test(`${place} ${stringOf(format) ?? ''}`) ||
    /\b(?:UR[IL]|link)\b|^https?:/im.test(`${stringOf(description) ?? ''}\n${stringOf(example) ?? ''}`)
  );
}
