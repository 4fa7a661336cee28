import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { CallContext } from '../../core/actions/index.js';
import { SqlValues } from '../../core/database/index.js';
import { ProviderScanner, toLikePattern } from '../../core/kernel/index.js';
import { CurrentTargets, type Reached, ReachReporter, ReadableLanes } from '../../core/ports/index.js';

/**
 * True for an event that was written after the last deletion of its target. Writes to a target and its deletion take
 * the same lock, so their positions are in the real order. The database reads the deletions once per query.
 */
const AFTER_LAST_DELETION = `position > coalesce(((
  SELECT jsonb_object_agg(target, position) FROM (
    SELECT subject ->> 'target' AS target, max(position) AS position FROM audit_trail
    WHERE type = 'target_deleted' AND subject ? 'target' GROUP BY 1
  ) AS deletions) ->> (subject ->> 'target'))::bigint, 0)`;

/** Decides who may see an event. All visibility rules are in this class. */
@Injectable()
export class EventVisibility extends ReachReporter implements OnModuleInit {
  private lanes?: ReadableLanes;
  private targets?: CurrentTargets;

  constructor(private readonly providers: ProviderScanner) {
    super();
  }

  onModuleInit(): void {
    [this.lanes] = this.providers.extending(ReadableLanes);
    [this.targets] = this.providers.extending(CurrentTargets);
  }

  /** Returns a SQL condition on `audit_trail` that selects the events that the caller may see. */
  async predicate(call: CallContext, sql: SqlValues): Promise<string> {
    const { principal, profile } = call.caller;
    if (profile.has('audit:all')) return 'true';
    const lanes = (await this.readableLanes(call)).map(({ lane_uuid }) => lane_uuid);
    const conditions = [
      `subject ->> 'lane_uuid' = ANY(${sql.add(lanes)})`,
      await this.ofGrantedTargets(call, sql),
      `actor ->> 'principal' = ${sql.add(principal)} AND profile_id = ${sql.add(profile.id)}`,
    ];
    return `NOT concealed AND (${conditions.join(' OR ')})`;
  }

  /**
   * Resolves a lane name to its uuid. Any other text is treated as a uuid, so a hidden lane gives the same result as a
   * missing one.
   */
  async laneUuid(call: CallContext, nameOrUuid: string): Promise<string> {
    const lanes = await this.namedLanes(call);
    return lanes.find(({ lane }) => lane === nameOrUuid)?.lane_uuid ?? nameOrUuid.toLowerCase();
  }

  /** For an auditor, the deleted lanes follow the present ones, newest first. */
  async namedLanes(call: CallContext): Promise<readonly { lane: string; lane_uuid: string }[]> {
    if (!call.caller.profile.has('audit:all')) return this.readableLanes(call);
    const deleted = await call.db.query<{ lane: string; lane_uuid: string }>(
      `SELECT subject ->> 'lane' AS lane, subject ->> 'lane_uuid' AS lane_uuid FROM audit_trail
       WHERE type = 'lane_deleted' ORDER BY position DESC`,
    );
    return [...((await this.lanes?.all(call)) ?? []), ...deleted];
  }

  report({ caller: { profile } }: CallContext): Promise<Reached[]> {
    const name = profile.has('audit:all') ? 'all' : 'own';
    return Promise.resolve(profile.has('audit:read') ? [{ kind: 'events', name, may: ['audit'] }] : []);
  }

  /**
   * A grant refers to a target by name, and names can be reused. It does not cover an earlier target with that name.
   */
  private async ofGrantedTargets(call: CallContext, sql: SqlValues): Promise<string> {
    const patterns = call.caller.profile.grants.targets;
    if (patterns.length === 0) return 'false';
    // One LIKE per pattern, because LIKE ANY cannot use an index. A profile with few grants would scan the whole trail.
    const granted = patterns.map((pattern) => `subject ->> 'target' LIKE ${sql.add(toLikePattern(pattern))}`);
    const isCurrent = (await this.targets?.predicate(call, sql)) ?? 'true';
    return `(${granted.join(' OR ')}) AND ${AFTER_LAST_DELETION} AND (${isCurrent})`;
  }

  private async readableLanes(call: CallContext) {
    return (await this.lanes?.of(call)) ?? [];
  }
}
