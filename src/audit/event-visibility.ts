import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { CallContext } from '../actions/index.js';
import type { SqlValues } from '../database/index.js';
import { Providers, toLikePattern } from '../kernel/index.js';
import { ReadableLanes } from './readable-lanes.js';

/** The one place that says who may see an event. */
@Injectable()
export class EventVisibility implements OnModuleInit {
  private lanes?: ReadableLanes;

  constructor(private readonly providers: Providers) {}

  onModuleInit(): void {
    [this.lanes] = this.providers.extending(ReadableLanes);
  }

  /** A condition on `audit_trail`. */
  async predicate(call: CallContext, sql: SqlValues): Promise<string> {
    const { principal, profile } = call.caller;
    if (profile.has('audit:all')) return 'true';
    const lanes = (await this.readableLanes(call)).map(({ lane_uuid }) => lane_uuid);
    const ways = [
      `subject ->> 'lane_uuid' = ANY(${sql.add(lanes)})`,
      // One by one, because no index serves LIKE ANY, and a profile that sees little would read the whole trail.
      ...profile.grants.targets.map((pattern) => `subject ->> 'target' LIKE ${sql.add(toLikePattern(pattern))}`),
      `actor ->> 'principal' = ${sql.add(principal)} AND profile_id = ${sql.add(profile.id)}`,
    ];
    return `NOT concealed AND (${ways.join(' OR ')})`;
  }

  /** A lane's uuid from its name. Any other text is taken as a uuid, so a hidden lane matches what a missing one does. */
  async laneUuid(call: CallContext, nameOrUuid: string): Promise<string> {
    const lanes = call.caller.profile.has('audit:all') ? await this.lanes?.all(call) : await this.readableLanes(call);
    return lanes?.find(({ lane }) => lane === nameOrUuid)?.lane_uuid ?? nameOrUuid.toLowerCase();
  }

  private async readableLanes(call: CallContext) {
    return (await this.lanes?.of(call)) ?? [];
  }
}
