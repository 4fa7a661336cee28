import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../../core/actions/index.js';
import { defineEvents, Errors } from '../../../core/kernel/index.js';
import { Trail } from '../../../core/trail/index.js';
import { subjectOf } from '../records.declarations.js';
import { SearchIndex } from '../search/search-index.service.js';
import type { RecordRow } from '../store/record-row.js';
import type { PurgeInput } from './erasure.dto.js';

export const ErasureEvents = defineEvents({
  record_purged: 'A record and its history were erased for good.',
});

/** Erases a record and its history permanently. This is the only exception to the append-only history. */
@Injectable()
export class PurgeService {
  constructor(
    private readonly index: SearchIndex,
    private readonly trail: Trail,
  ) {}

  async purge(call: CallContext, { sr_id, confirm }: PurgeInput) {
    if (!confirm) throw Errors.confirmation_required();
    const { db } = call;
    // Purges run one at a time. Otherwise purges of two linked records could deadlock on the links between them.
    await db.lock('purge');
    // FOR UPDATE is stronger than a writer's lock. It also waits for links to this record that are being inserted, and
    // blocks new ones.
    const record = await db.first<Pick<RecordRow, 'rid' | 'id' | 'lane_id'>>(
      'SELECT rid, id, lane_id FROM records WHERE id = $1 FOR UPDATE',
      [sr_id],
    );
    if (!record) throw Errors.not_found();

    await db.execute('INSERT INTO purged_records (id, purged_at) VALUES ($1, now()) ON CONFLICT DO NOTHING', [sr_id]);
    await this.index.erase(call, [record.rid]);
    const erased = {
      versions: await db.execute('DELETE FROM record_versions WHERE rid = $1', [record.rid]),
      corrections: await db.execute('DELETE FROM record_corrections WHERE rid = $1', [record.rid]),
      links: await db.execute('DELETE FROM record_links WHERE rid = $1 OR to_rid = $1', [record.rid]),
    };
    // The ledger of imports keeps a document's name, and a hash of its text.
    await db.execute(
      'DELETE FROM imported_documents WHERE (lane_id, thread) = (SELECT lane_id, thread COLLATE "C" FROM records WHERE rid = $1)',
      [record.rid],
    );
    await db.execute('DELETE FROM records WHERE rid = $1', [record.rid]);

    // The event omits the number of links, which could reveal hidden records to the readers of this lane.
    const details = { subject: subjectOf(record), data: { versions: erased.versions } };
    return { sr_id, erased, event_id: this.trail.append(call, ErasureEvents.record_purged, details) };
  }
}
