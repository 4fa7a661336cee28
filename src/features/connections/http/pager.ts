import { ExactNumber, isJsonObject, sha256, type JsonObject } from '../../../core/kernel/index.js';
import { CommandRefusal } from '../../tools/index.js';
import type { Endpoint, Outgoing } from './endpoint.js';
import { encodePairs } from './fields.js';
import type { Answer } from './http-upstream.js';
import type { HttpSpec, PagingSpec } from './http.dto.js';
import { valueAt } from './places.js';
import type { Draft } from './request.js';
import type { ResponseLayout } from './response-layout.js';
import { notSendable } from './template.js';

const DEFAULT_MAX_PAGES = 1000;

/** Builds the request for each page. It fails on a list that never ends, instead of silently truncating it. */
export class Pager {
  /** The paths of the paging fields in a response. They are left out of `detail`, as the caller gets every page. */
  readonly places: string[];
  private readonly param: string;
  private readonly nextPlace?: string;
  private readonly part: 'query' | 'json' | 'form';
  private readonly seen = new Set<string>();
  private position: number;
  private lastRowsHash = '';
  private pages = 1;

  constructor(
    private readonly spec: PagingSpec,
    private readonly draft: Draft,
    private readonly endpoint: Endpoint,
    private readonly secretFields: HttpSpec['secret_fields'],
  ) {
    this.param = spec.param ?? spec.by;
    this.nextPlace = spec.next ?? (spec.by === 'cursor' ? 'next_cursor' : undefined);
    this.places = [this.nextPlace, spec.more].filter((place) => place !== undefined);
    this.part = spec.in !== 'body' ? 'query' : draft.form ? 'form' : 'json';
    const given = Number(valueAt(draft[this.part], this.param));
    if (this.isCounted && Math.abs(given) > Number.MAX_SAFE_INTEGER) throw notSendable(this.param, 'paging');
    this.position = Number.isSafeInteger(given) ? given : (spec.start ?? (spec.by === 'page' ? 1 : 0));
  }

  first(): Outgoing {
    return this.isCounted ? this.at(this.position) : this.endpoint.address(this.draft);
  }

  /** Returns the request for the next page, if there is one. `rows` are the paged rows of this response. */
  next(answer: Answer, rows: unknown[]): Outgoing | undefined {
    const { more, pages, start = 1 } = this.spec;
    const saysMore = this.saysMore(answer);
    if (saysMore === false) return undefined;
    // Some services answer a page past the end with the last one again.
    const total = pages === undefined ? undefined : valueAt(answer.content, pages);
    if (typeof total === 'number' && this.position - start + 1 >= total) return undefined;
    if (this.isCounted) return this.count(rows);
    const next = this.follow(answer);
    if (!next && saysMore === true && rows.length > 0)
      throw new CommandRefusal('unexpected_response', { place: this.nextPlace ?? more });
    return next;
  }

  /** Call it before each further page is fetched. */
  countPage(): void {
    const { max_pages = DEFAULT_MAX_PAGES } = this.spec;
    if (++this.pages > max_pages) throw new CommandRefusal('too_many_pages', { limit: max_pages });
  }

  /** Some services refuse the page after the last. If the previous page promised more, the refusal is a real one. */
  isPastEnd(error: unknown, previous: Answer): boolean {
    const { by, pages } = this.spec;
    const status = error instanceof CommandRefusal ? (error.fields.detail as JsonObject).status : undefined;
    const promisedMore =
      this.saysMore(previous) === true || (pages !== undefined && valueAt(previous.content, pages) !== undefined);
    return by === 'page' && !promisedMore && (status === 400 || status === 404);
  }

  /** Throws if the first response does not show which list is paged, and a wrong guess could lose rows. */
  assertCanFollow(first: Answer, layout: ResponseLayout): void {
    const { table } = this.spec;
    const tables = layout.names;
    const isFound = table === undefined ? tables.length > 0 : tables.includes(table);
    if (!isFound && this.mayContinue(first)) throw new CommandRefusal('no_table_to_page', { tables });

    // Pages and offsets are counted from the rows of one list. Using the wrong list would skip rows or stop early.
    const filled = layout.lenientRowsOf(first.content).filter((rows) => rows.length > 0);
    if (this.isCounted && table === undefined && filled.length > 1)
      throw new CommandRefusal('several_tables_to_page', { tables });
  }

  private saysMore({ content }: Answer): unknown {
    return this.spec.more === undefined ? undefined : valueAt(content, this.spec.more);
  }

  private mayContinue(answer: Answer): boolean {
    return this.isCounted ? containsRows(answer.content) : this.next(answer, []) !== undefined;
  }

  private get isCounted(): boolean {
    return this.spec.by === 'page' || this.spec.by === 'offset';
  }

  private count(rows: unknown[]): Outgoing | undefined {
    if (rows.length === 0) return undefined;
    // A service that ignores the paging parameter would send the same page forever.
    const digest = sha256(JSON.stringify(rows));
    if (digest === this.lastRowsHash) throw this.loop();
    this.lastRowsHash = digest;
    return this.at((this.position += this.spec.by === 'page' ? 1 : rows.length));
  }

  private follow({ content, headers, url }: Answer): Outgoing | undefined {
    const token = this.nextPlace === undefined ? nextLinkOf(headers.link) : valueAt(content, this.nextPlace);
    if (token === undefined || token === null || token === '' || token === false) return undefined;
    if (typeof token !== 'string' && typeof token !== 'number' && !(token instanceof ExactNumber)) {
      throw new CommandRefusal('unexpected_response', { place: this.nextPlace });
    }
    const digest = sha256(String(token));
    if (this.seen.has(digest)) throw this.loop();
    this.seen.add(digest);
    if (this.spec.by === 'cursor') return this.at(token);

    const target = this.endpoint.resolve(String(token), url);
    if (!target) throw new CommandRefusal('link_not_followed', { page: this.pages });
    // A service may leave a secret out of its links.
    const isLost = ([name]: [string, unknown]) =>
      this.secretFields?.[name] === 'query' && !target.searchParams.has(name);
    const lost = encodePairs(Object.fromEntries(Object.entries(this.draft.query).filter(isLost)));
    target.search = [target.search.slice(1), ...lost].filter(Boolean).join('&');
    return { ...this.endpoint.address(this.draft), url: target };
  }

  private at(position: string | number | ExactNumber): Outgoing {
    const fields = { ...(this.draft[this.part] as JsonObject | undefined), [this.param]: position };
    return this.endpoint.address({ ...this.draft, [this.part]: fields });
  }

  private loop(): CommandRefusal {
    return new CommandRefusal('paging_loop', { page: this.pages });
  }
}

function containsRows(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : isJsonObject(value) && Object.values(value).some(containsRows);
}

const LINK = /<([^<>]*)>((?:"[^"]*"|[^,"<])*)/g;
const PARAMETER = /;\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^\s;]*))/g;

/** The target of `rel="next"` in a Link header. */
export function nextLinkOf(header: string | string[] = []): string | undefined {
  for (const [, target, parameters = ''] of [header].flat().join(',').matchAll(LINK)) {
    const rel = [...parameters.matchAll(PARAMETER)].find(([, name]) => name?.toLowerCase() === 'rel');
    if ((rel?.[2] ?? rel?.[3])?.toLowerCase().split(/\s+/).includes('next')) return target;
  }
  return undefined;
}
