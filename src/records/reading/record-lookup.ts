import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../actions/index.js';
import { SqlValues } from '../../database/index.js';
import { jsonBytes } from '../../kernel/index.js';
import { Lanes } from '../lanes/lanes.js';
import { distinct } from '../properties.js';
import { LATEST_FIRST, standing } from '../store/entries.js';
import { RECORD_COLUMNS, type RecordRow } from '../store/record-row.js';
import { linksOf } from './linked.js';
import { OffsetPage } from './offset-page.js';
import { RecordHistory } from './record-history.js';
import type { GetInput } from './read.inputs.js';
import { CORRECTION_VIEW, recordView, type CorrectionView } from './record-view.js';

/** Records are loaded so many at a time, until the reply is full. */
const BATCH = 100;
/** `related` pages through the rest. */
const MOST_LINKS = 100;

interface FullRow extends RecordRow {
  corrections: CorrectionView[];
  links: { sr_id: string; relation: string; direction: 'out' | 'in' }[];
}

/** Reads records in full, by id. */
@Injectable()
export class RecordLookup {
  constructor(
    private readonly lanes: Lanes,
    private readonly history: RecordHistory,
  ) {}

  /** A page covers a stretch of the ids: each is in `records` or in `not_found`. */
  async get(call: CallContext, { sr_ids, as_of, cursor }: GetInput) {
    const page = new OffsetPage(call, { limit: sr_ids.length, cursor });
    const ids = distinct(sr_ids).slice(page.offset);
    const answers = await this.load(call, ids.slice(0, BATCH), as_of);
    while (answers.length < ids.length && jsonBytes(answers) <= call.replyBytes) {
      answers.push(...(await this.load(call, ids.slice(answers.length, answers.length + BATCH), as_of)));
    }
    // Ids that were not loaded lie past the reply limit, and only make the page name a next one.
    const { items, next_cursor } = page.of([...answers, ...ids.slice(answers.length)]);
    return {
      records: items.filter((item) => typeof item !== 'string'),
      not_found: items.filter((item) => typeof item === 'string'),
      next_cursor,
    };
  }

  /** For each id its record, or else the id itself. */
  private async load(call: CallContext, ids: string[], asOf: string | undefined) {
    const lanes = await this.lanes.of(call);
    const sql = new SqlValues();
    const [records, moment] = [lanes.records(sql), asOf && sql.add(asOf)];
    const today = await call.db.lookup<FullRow>(
      `SELECT ${RECORD_COLUMNS},
         (SELECT coalesce(json_agg(${CORRECTION_VIEW} ORDER BY ${LATEST_FIRST}), '[]')
          FROM ${standing('record_corrections', moment)} c WHERE c.rid = r.rid) AS corrections,
         (SELECT coalesce(json_agg(link), '[]') FROM (
            SELECT other.id AS sr_id, relation, direction FROM ${linksOf('r.rid', moment)} links
            JOIN ${records} other USING (rid) ORDER BY seq LIMIT ${MOST_LINKS + 1}) link) AS links
       FROM ${records} r WHERE r.id ${sql.oneOf(ids)}`,
      sql.values,
    );
    const rows = asOf === undefined ? today : await this.history.asOf(call, today, asOf);
    const byId = new Map(rows.map((row) => [row.id, row]));

    return ids.map((id) => {
      const row = byId.get(id);
      if (!row) return id;
      return {
        ...recordView(lanes, { ...row, correction: row.corrections[0] }),
        corrections: row.corrections,
        links: row.links.slice(0, MOST_LINKS),
        ...(row.links.length > MOST_LINKS && { more_links: true }),
      };
    });
  }
}
