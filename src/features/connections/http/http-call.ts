import { jsonBytes } from '../../../core/kernel/index.js';
import {
  CommandRefusal,
  MORE_ROWS,
  WholeFile,
  type CommandContext,
  type CommandResult,
  type Table,
} from '../../tools/index.js';
import { fitReply, hasFields } from '../result-limits.js';
import { PlainText } from './content.js';
import type { Outgoing } from './endpoint.js';
import type { Answer, HttpUpstream } from './http-upstream.js';
import type { HttpSpec } from './http.dto.js';
import { Pager } from './pager.js';
import type { Draft } from './request.js';
import { ResponseLayout } from './response-layout.js';

/** Sends the requests of one call, and turns the responses into tables and a `detail`. */
export class HttpCall {
  constructor(
    private readonly spec: HttpSpec,
    private readonly upstream: HttpUpstream,
    /** The table name to use when the whole response is a list or a file. */
    private readonly tableName: string | undefined,
    private readonly isMasked = false,
  ) {}

  private get wholeName(): string {
    return this.tableName ?? 'rows';
  }

  async write(draft: Draft): Promise<CommandResult> {
    const { content } = await this.upstream.write(this.upstream.endpoint.address(draft));
    if (content instanceof WholeFile) return this.fileResult(content);
    if (this.withholds(content)) return { withheld: ['text'] };
    const layout = new ResponseLayout(content, this.spec.tables, this.wholeName);
    return fitReply(layout.detailOf(content), tablesOf(layout, layout.lenientRowsOf(content).map(asTable)));
  }

  async read(draft: Draft, watch: Watch): Promise<CommandResult> {
    const { endpoint } = this.upstream;
    const pager = this.spec.paging && new Pager(this.spec.paging, draft, endpoint, this.spec.secret_fields);
    const first = await this.upstream.read(pager?.first() ?? endpoint.address(draft));
    if (first.content instanceof WholeFile && !pager) return this.fileResult(first.content);
    if (this.withholds(first.content)) return { withheld: ['text'] };
    const layout = new ResponseLayout(first.content, this.spec.tables, this.wholeName, this.spec.paging?.table);
    const detail = layout.detailOf(first.content, pager?.places);
    if (!pager) return fitReply(detail, tablesOf(layout, layout.rowsOf(first.content).map(asTable)));

    pager.assertCanFollow(first, layout);

    // Tables are read one after another. So the first table is streamed, and the rows of the others are buffered.
    const others = layout.names.map((): object[] => []).slice(1);
    const paged = this.pages(first, pager, layout, others, watch);
    return fitReply(detail, tablesOf(layout, [paged, ...others]));
  }

  private withholds(content: unknown): boolean {
    return this.isMasked && (content instanceof PlainText || !hasFields(content));
  }

  private fileResult(file: WholeFile): CommandResult {
    return { tables: { [this.tableName ?? 'file']: file } };
  }

  private async *pages(first: Answer, pager: Pager, layout: ResponseLayout, others: object[][], watch: Watch) {
    const { maxRows = Infinity, progress } = watch;
    const limit = this.upstream.endpoint.connection.max_response_bytes;
    let [count, bufferedBytes] = [0, 0];
    for (let answer: Answer | undefined = first; answer;) {
      const [rows = [], ...rest] = layout.rowsOf(answer.content);
      for (const [index, batch] of rest.entries()) {
        if ((bufferedBytes += jsonBytes(batch)) > limit) throw new CommandRefusal('response_too_large', { limit });
        others[index]?.push(batch);
      }
      const next = pager.next(answer, rows);
      const isCut = (count += rows.length) >= maxRows && next !== undefined;
      // The pages that are not fetched may have rows for every table.
      if (isCut) for (const table of others) table.push(MORE_ROWS);
      yield isCut ? [...rows, MORE_ROWS] : rows;
      progress(count);
      answer = next && !isCut ? await this.nextPage(pager, next, answer) : undefined;
    }
  }

  private async nextPage(pager: Pager, request: Outgoing, previous: Answer): Promise<Answer | undefined> {
    pager.countPage();
    try {
      return await this.upstream.read(request);
    } catch (error) {
      if (pager.isPastEnd(error, previous)) return undefined;
      throw error;
    }
  }
}

type Watch = Pick<CommandContext, 'progress' | 'maxRows'>;

/** Wraps the rows in one batch, so that a row which is itself a list stays one row. */
function asTable(rows: unknown[]): Table {
  return [rows];
}

function tablesOf(layout: ResponseLayout, tables: Table[]): Record<string, Table> {
  return Object.fromEntries(layout.names.map((name, index) => [name, tables[index] ?? []]));
}
