import { canonicalJson } from '../../../../core/kernel/index.js';
import { HIGHEST_VERSION } from '../../store/entries.js';
import { recordIdsOf, type FeedEntry } from '../feed/format.js';

/** Deletes and undeletes use version numbers but are not replicated, so a version can be far above its parents. */
const MAX_VERSION_STEP = 1000;

export type Refusal = 'malformed' | 'foreign_lane' | 'id_taken' | 'unknown_record' | 'unknown_parent';

/** The fields of an entry that are needed to validate a later entry that refers to it. */
export interface Ancestor {
  id: string;
  sr_id: string;
  version?: number | null;
  to?: string | null;
  relation?: string | null;
}

export interface KnownState {
  /** The lanes that the peer may write. */
  readonly lanes: readonly string[];
  /** The lane of each record, by its id. */
  readonly records: Map<string, string>;
  readonly purged: ReadonlySet<string>;
  readonly ancestors: Map<string, Ancestor>;
  /** The fingerprint of each entry, by its id. */
  readonly fingerprints: Map<string, string>;
}

/** Validates the entries of a page in order. An entry may refer only to known entries, so a history has no cycles. */
export class EntryValidator {
  readonly admitted: FeedEntry[] = [];
  readonly refusals: Refusal[] = [];

  constructor(private readonly known: KnownState) {}

  validate(entry: FeedEntry): void {
    const { records, purged, ancestors, fingerprints } = this.known;
    const [fingerprint, knownFingerprint] = [fingerprintOf(entry), fingerprints.get(entry.id)];
    if (knownFingerprint === fingerprint || recordIdsOf(entry).some((id) => purged.has(id))) return;

    const refusal =
      knownFingerprint === undefined ? (this.checkRecordAndLane(entry) ?? this.checkAncestors(entry)) : 'id_taken';
    if (refusal) {
      this.refusals.push(refusal);
      return;
    }
    const admitted = this.capVersion(entry);
    this.admitted.push(admitted);
    records.set(entry.sr_id, entry.lane_uuid);
    ancestors.set(entry.id, admitted);
    fingerprints.set(entry.id, fingerprint);
  }

  private checkRecordAndLane(entry: FeedEntry): Refusal | undefined {
    const { lanes, records } = this.known;
    if (!lanes.includes(entry.lane_uuid)) return 'foreign_lane';
    if (entry.kind === 'create') return records.has(entry.sr_id) ? 'id_taken' : undefined;
    if ('to' in entry && entry.to === entry.sr_id) return 'malformed';

    const recordLanes = recordIdsOf(entry).map((id) => records.get(id));
    if (!recordLanes.every((lane) => lane !== undefined)) return 'unknown_record';
    return recordLanes[0] === entry.lane_uuid && recordLanes.every((lane) => lanes.includes(lane))
      ? undefined
      : 'foreign_lane';
  }

  /**
   * The parents of an entry, or the entry that it cancels, must belong to the same record. Otherwise a peer could
   * change a record in another lane.
   */
  private checkAncestors(entry: FeedEntry): Refusal | undefined {
    const fits = (ancestor: Ancestor | undefined) =>
      ancestor?.sr_id === entry.sr_id &&
      (!('to' in entry) || (ancestor.to === entry.to && ancestor.relation === entry.relation));
    return ancestorIdsOf(entry).every((id) => fits(this.known.ancestors.get(id))) ? undefined : 'unknown_parent';
  }

  /**
   * Version numbers are only for display, so a number that is too high is lowered instead of rejected. Every
   * installation lowers it in the same way.
   */
  private capVersion(entry: FeedEntry): FeedEntry {
    if (entry.kind === 'create') return { ...entry, version: 1 };
    if (entry.kind !== 'update') return entry;
    const base = entry.parents.reduce((max, id) => Math.max(max, this.known.ancestors.get(id)?.version ?? 0), 0);
    return { ...entry, version: Math.min(entry.version, base + MAX_VERSION_STEP, HIGHEST_VERSION) };
  }
}

export function ancestorIdsOf(entry: FeedEntry): string[] {
  if ('parents' in entry) return entry.parents;
  return 'cancels' in entry ? [entry.cancels] : [];
}

/**
 * Returns the same value for two copies of an entry, parsed or not. The version number is ignored, and so are the
 * fields that a peer on an earlier release drops.
 */
export function fingerprintOf(entry: object): string {
  return canonicalJson({ ...entry, version: 0, key: undefined, position: undefined });
}
