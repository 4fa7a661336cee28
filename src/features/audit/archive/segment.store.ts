import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import type { Session } from '../../../core/database/index.js';
import { readLines, WorkspaceService, type StagedBlob } from '../../../core/files/index.js';
import { messageOf, Unavailable } from '../../../core/kernel/index.js';
import type { AuditEvent } from '../../../core/trail/index.js';
import type { Checkpoint } from '../verifier/checkpoint.js';
import { MAX_LINE_BYTES } from '../verifier/verify-export.js';

export interface Segment {
  readonly first_seq: number;
  readonly last_seq: number;
  readonly newest_at: Date;
  readonly checkpoint: Checkpoint;
  /** Null once the segment is deleted. */
  readonly file_id: string | null;
  readonly size: number;
  readonly events_with_data: number;
}

/** A segment that is in the blob store, but not yet in the database. */
export interface StagedSegment extends Omit<Segment, 'file_id' | 'size'> {
  readonly blob: StagedBlob;
}

/** Each change to the archive, and each erasure, holds this lock. */
export const ARCHIVE_LOCK = 'archive';

export class DamagedSegment extends Error {}

/** Stores archived events. A segment is gzipped JSONL: its events as in an export, then its checkpoint. */
@Injectable()
export class SegmentStore {
  constructor(private readonly workspace: WorkspaceService) {}

  /** The segment that holds this event. It may be a deleted one. */
  holding(db: Session, seq: number): Promise<Segment | undefined> {
    return db.first('SELECT * FROM audit_segments WHERE last_seq >= $1 ORDER BY last_seq LIMIT 1', [seq]);
  }

  last(db: Session): Promise<Segment | undefined> {
    return db.first('SELECT * FROM audit_segments ORDER BY last_seq DESC LIMIT 1');
  }

  /** The checkpoint after which the chain starts, if its oldest events were deleted. */
  async start(db: Session): Promise<Checkpoint | undefined> {
    const first = await this.holding(db, 0);
    return first?.file_id === null ? first.checkpoint : undefined;
  }

  async *read(db: Session, { file_id, first_seq, last_seq }: Segment): AsyncGenerator<AuditEvent[]> {
    try {
      if (file_id === null) throw new Error('it was deleted');
      const content = await this.workspace.openKept({ db }, file_id);
      const lines = readLines(piped(content.read(), createGunzip()), { field: 'segment', line_bytes: MAX_LINE_BYTES });
      for await (const { texts } of lines) {
        const values = texts.filter(Boolean).map((text) => JSON.parse(text) as AuditEvent | { checkpoint: Checkpoint });
        yield values.filter((value): value is AuditEvent => !('checkpoint' in value));
      }
    } catch (cause) {
      if (cause instanceof Unavailable) throw cause;
      const message = `The archive of the events ${first_seq} to ${last_seq} cannot be read: ${messageOf(cause)}`;
      throw new DamagedSegment(message, { cause });
    }
  }

  /** Writes the events to the blob store. `close` gets the last of them, and returns the segment's checkpoint. */
  async stage(batches: AsyncIterable<AuditEvent[]>, close: (last: AuditEvent) => Checkpoint): Promise<StagedSegment> {
    const seen: { first?: AuditEvent; last?: AuditEvent; checkpoint?: Checkpoint } = {};
    let [newest, events_with_data] = ['', 0];
    async function* lines() {
      for await (const events of batches) {
        for (const event of events) {
          seen.first ??= event;
          seen.last = event;
          if (event.at > newest) newest = event.at;
          if (event.data !== null) events_with_data++;
        }
        yield events.map((event) => `${JSON.stringify(event)}\n`).join('');
      }
      seen.checkpoint = seen.last && close(seen.last);
      yield `${JSON.stringify({ checkpoint: seen.checkpoint })}\n`;
    }
    const blob = await this.workspace.stage(piped(lines(), createGzip()), { outsideDatabase: true });
    const { first, checkpoint } = seen;
    if (!first || !checkpoint) throw new Error('A segment has no events.');
    const newest_at = new Date(newest);
    return { first_seq: Number(first.seq), last_seq: checkpoint.seq, newest_at, checkpoint, events_with_data, blob };
  }

  /** Adds the segment, or replaces the one with the same events. It needs a transaction that holds `ARCHIVE_LOCK`. */
  async save(db: Session, { blob, ...segment }: StagedSegment): Promise<void> {
    const { id } = await this.workspace.keep({ db }, blob);
    await this.remove(db, 'last_seq = $1', segment.last_seq);
    await db.execute('INSERT INTO audit_segments SELECT * FROM json_populate_record(NULL::audit_segments, $1)', [
      JSON.stringify({ ...segment, file_id: id, size: blob.size }),
    ]);
  }

  discard({ blob }: StagedSegment): Promise<void> {
    return this.workspace.discard(blob);
  }

  /** Deletes the segments up to this one, which stays as the start of the chain. It needs the same lock. */
  async deleteThrough(db: Session, { last_seq, file_id }: Segment): Promise<void> {
    await this.remove(db, 'last_seq < $1', last_seq);
    const sql =
      'UPDATE audit_segments SET first_seq = 1, file_id = NULL, size = 0, events_with_data = 0 WHERE last_seq = $1';
    await db.execute(sql, [last_seq]);
    if (file_id !== null) await this.workspace.release({ db }, file_id);
  }

  private async remove(db: Session, condition: string, seq: number): Promise<void> {
    const rows = await db.query<Segment>(`DELETE FROM audit_segments WHERE ${condition} RETURNING file_id`, [seq]);
    for (const { file_id } of rows) if (file_id !== null) await this.workspace.release({ db }, file_id);
  }
}

/** A failure of the source reaches the reader of the result, so the callback has nothing to do. */
function piped(source: AsyncIterable<Buffer | string>, transform: NodeJS.ReadWriteStream): AsyncIterable<Buffer> {
  return pipeline(Readable.from(source), transform, () => undefined) as AsyncIterable<Buffer>;
}
