import { sha256 } from '../../../core/kernel/index.js';
import { MAX_KEY_LENGTH, withoutHalfCharacter } from '../fields.js';
import type { Lane } from '../lanes/lane.js';
import { distinct, labelOf, replacingLabels, sameProperties, without } from '../properties.js';
import type { RecordRow } from '../store/record-row.js';
import type { Change, NewRecord } from '../store/version-writer.service.js';
import { checkPropertyLimit } from '../writing/drafts.js';
import { positionsOf } from './positions.js';
import type { Section } from './sections.js';

const MAX_THREAD_LENGTH = 200;

export interface Document {
  readonly thread: string;
  readonly sections: readonly Section[];
  readonly properties: string[];
}

export function threadOf(key: string): string {
  return fitted(key, MAX_THREAD_LENGTH);
}

/** What must be written so that a lane holds each of some documents as it is now. */
export class DocumentPlan {
  readonly created: NewRecord[] = [];
  readonly updated: Change[] = [];
  /** Sections that an import removed, and that are back. */
  readonly revived: RecordRow[] = [];
  readonly moved: RecordRow[] = [];
  readonly gone: RecordRow[] = [];
  unchanged = 0;
  keptDeleted = 0;

  constructor(
    private readonly lane: Lane,
    private readonly sourceType: string,
  ) {}

  /** `stored` has the document's records, deleted ones too, oldest first. If two share a key, the older one is used. */
  add({ thread, sections, properties }: Document, stored: readonly RecordRow[]): void {
    this.lane.checkLabels(this.sourceType, properties, 'properties');
    const byKey = new Map(stored.toReversed().map((record) => [record.key, record]));
    const keyed = sections.map(({ name, content }) => ({
      key: fitted(`${thread}#${name.replace('\n', '#')}`, MAX_KEY_LENGTH, name),
      content,
    }));
    const positions = positionsOf(keyed.map(({ key }) => byKey.get(key)?.position));
    const imported_labels = distinct(properties.map(labelOf));

    for (const [at, { key, content }] of keyed.entries()) {
      const [found, position] = [byKey.get(key), positions[at] ?? 0];
      if (!found) {
        this.created.push({
          lane_id: this.lane.id,
          source_type: this.sourceType,
          thread,
          key,
          position,
          content,
          properties,
          imported_labels,
        });
      } else if (found.deleted && !found.removed_by_import) {
        this.keptDeleted++;
      } else {
        const record = { ...found, position, imported_labels, removed_by_import: false };
        // The labels that others have added stay, and those that the document has dropped go.
        const next = checkPropertyLimit(
          replacingLabels(without(found.properties, found.imported_labels ?? []), properties),
        );
        if (found.position !== position) this.moved.push(record);
        if (found.deleted) this.revived.push(record);
        const isSame = content === found.content && sameProperties(next, found.properties);
        if (!isSame) this.updated.push({ record: { ...record, deleted: false }, content, properties: next });
        else if (!found.deleted) this.unchanged++;
      }
    }
    const keys = new Set<string | null>(keyed.map(({ key }) => key));
    for (const record of stored) {
      if (!record.deleted && !keys.has(record.key)) this.gone.push({ ...record, removed_by_import: true });
    }
  }
}

/** A text that is too long ends in its hash. */
function fitted(text: string, maxLength: number, name = ''): string {
  // A heading that has a "#" could otherwise pass for a later part of another section.
  const isPlain = text.length <= maxLength && !name.includes('#');
  return isPlain ? text : `${withoutHalfCharacter(text.slice(0, maxLength - 17))}~${sha256(text + name).slice(0, 16)}`;
}
