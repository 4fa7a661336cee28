import { Injectable } from '@nestjs/common';
import type { Session } from '../database/index.js';
import {
  canonicalJson,
  Catalog,
  newId,
  randomHex,
  type EventType,
  type JsonObject,
  type Subject,
} from '../kernel/index.js';
import { FORMAT_VERSION, hashData, type Actor, type Outcome } from './envelope.js';
import { ListenerRegistry, type WrittenEvent } from './listener-registry.service.js';
import { Sealer } from './sealer.service.js';
import { storable, withoutLoneSurrogates } from './storable.js';

/** Who writes an event, and in which session. A call context is one. */
export interface Author {
  readonly db: Session;
  readonly actor: Actor;
  readonly profileId?: string;
}

/** The actor in the events of the jobs that apply the settings under `retention`. */
export const RETENTION: Actor = { principal: 'purser:retention', profile: null, key_id: null };

export interface EventDetails {
  /** `lane_uuid` and `target` decide who may see the event. `sr_id`, `run_id` and `call_id` can be traced. */
  readonly subject?: Subject;
  /** Counts, hashes and parameters. Never content, rows or a secret. */
  readonly data?: JsonObject;
  readonly outcome?: Outcome;
  /** Only auditors see the event, because it would reveal to others that something hidden exists. */
  readonly concealed?: boolean;
  /** @internal The ids of records whose trace must also show the event. */
  readonly mentions?: readonly string[];
}

const COLUMNS = 'v, event_id, at, type, outcome, actor, subject, data_hash, data, salt, profile_id, concealed';

const MENTIONS = 'INSERT INTO audit_mentions SELECT * FROM json_populate_recordset(NULL::audit_mentions, $1)';

@Injectable()
export class Trail {
  constructor(
    private readonly catalog: Catalog,
    private readonly sealer: Sealer,
    private readonly listeners: ListenerRegistry,
  ) {}

  /**
   * Adds an event to the author's open transaction, and returns its id. The row is inserted just before the commit,
   * after the transaction has taken its row locks.
   */
  append(author: Author, event: EventType, details: EventDetails = {}): string {
    if (this.catalog.events.get(event.type) !== event) throw new Error(`No module declares the event ${event.type}.`);
    const [outcome, concealed, given] = [details.outcome ?? 'ok', details.concealed ?? false, details.data ?? {}];
    // If the data cannot be stored, a successful change is rolled back. Any other outcome has already happened and must
    // be recorded, so its data is sanitized.
    const data = canonicalJson(outcome === 'ok' ? given : withoutLoneSurrogates(given));
    const salt = randomHex(16);
    const row = {
      v: FORMAT_VERSION,
      event_id: newId('evt'),
      at: new Date().toISOString(),
      type: event.type,
      outcome,
      // The principal decides who may see the event, and so does the target unless the event is concealed.
      actor: storable(author.actor, 'principal'),
      subject: storable(details.subject ?? {}, concealed ? undefined : 'target'),
      data_hash: hashData(salt, data),
      data,
      salt,
      profile_id: author.profileId,
      concealed,
    };
    author.db.collect(row, this.insert);
    if (details.mentions) {
      author.db.deferInsert(MENTIONS, JSON.stringify(details.mentions.map((id) => ({ id, event_id: row.event_id }))));
    }
    return row.event_id;
  }

  /** Writes an event that has no data change, such as a refusal. It opens a transaction if none is open. */
  record(author: Author, event: EventType, details: EventDetails = {}): Promise<string> {
    return author.db.transaction(() => Promise.resolve(this.append(author, event, details)));
  }

  private readonly insert = (db: Session, rows: WrittenEvent[]): void => {
    db.deferInsert(
      `INSERT INTO audit_pending (${COLUMNS}) SELECT ${COLUMNS} FROM json_populate_recordset(NULL::audit_pending, $1)`,
      JSON.stringify(rows),
    );
    db.afterCommit(() => {
      this.sealer.wake();
      this.listeners.dispatch(rows);
    });
  };
}
