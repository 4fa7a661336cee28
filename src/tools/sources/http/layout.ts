import { isJsonObject } from '../../../kernel/index.js';
import { CommandRefusal } from '../../registry/index.js';
import { PlainText } from './content.js';
import { Names } from './names.js';
import { valueAt, WHOLE, without } from './places.js';

/** Which lists of a command's responses are tables. Unless they are declared, the first response decides. */
export class Layout {
  /** Each table's place. The one that is paged comes first: `pagedName`, or else the longest on the first page. */
  readonly places: ReadonlyMap<string, string>;

  constructor(
    first: unknown,
    private readonly declared: Record<string, string> | undefined,
    wholeName: string,
    pagedName?: string,
  ) {
    const names = new Names();
    const named = (place: string) => [place === WHOLE ? wholeName : names.claim(place, 'rows'), place] as const;
    const places = declared ? Object.entries(declared) : listsAtTop(first).map(named);
    const rank = ([name, place]: readonly [string, string]) =>
      name === pagedName ? Infinity : (listAt(first, place)?.length ?? 0);
    this.places = new Map(places.toSorted((a, b) => rank(b) - rank(a)));
  }

  /** The rows of each table, in the order of `places`. It refuses a page whose rows would be lost. */
  rowsOf(page: unknown): unknown[][] {
    const places = [...this.places.values()];
    const strays = this.declared ? [] : listsAtTop(page).filter((place) => !places.includes(place));
    const misfit =
      places.find((place) => page instanceof PlainText || !listAt(page, place)) ??
      strays.find((place) => listAt(page, place)?.length);
    if (misfit !== undefined) throw new CommandRefusal('unexpected_response', { place: misfit });
    return this.lenientRowsOf(page);
  }

  /** The same, with no rows where there is no list. What stands there instead stays in the detail. */
  lenientRowsOf(page: unknown): unknown[][] {
    return [...this.places.values()].map((place) => listAt(page, place) ?? []);
  }

  /** What is left of a page without its tables, and without the other places given. */
  detailOf(page: unknown, others: string[] = []): object {
    const tables = [...this.places.values()].filter((place) => listAt(page, place));
    const rest = [...tables, ...others].reduce(without, page);
    return isJsonObject(rest) ? rest : { value: rest };
  }
}

/** Many services leave out a list that is empty, or send `null` for it. */
function listAt(page: unknown, place: string): unknown[] | undefined {
  const value = valueAt(page, place) ?? [];
  if (Array.isArray(value)) return value as unknown[];
  return place === WHOLE && isJsonObject(value) && Object.keys(value).length === 0 ? [] : undefined;
}

function listsAtTop(page: unknown): string[] {
  if (Array.isArray(page)) return [WHOLE];
  return isJsonObject(page) ? Object.keys(page).filter((key) => Array.isArray(page[key])) : [];
}
