import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../actions/index.js';
import type { EffectiveLanes } from '../lanes/effective-lanes.js';
import { Lanes } from '../lanes/lanes.js';
import { RecordCounts } from './record-counts.js';

/** Tells a profile where it stands. */
@Injectable()
export class LaneReports {
  constructor(
    private readonly lanes: Lanes,
    private readonly counts: RecordCounts,
  ) {}

  async inspect(call: CallContext) {
    const lanes = await this.lanes.of(call);
    const write_lanes = lanes.writable.map((lane) => lane.named);
    return { ...overview(call, lanes), write_lanes, sr_counts: await this.counts.byLane(call) };
  }

  async profile(call: CallContext) {
    const lanes = await this.lanes.of(call);
    const write_lanes = lanes.writable.map((lane) => ({ ...lane.named, source_types: lane.sourceTypes }));
    return { ...overview(call, lanes), write_lanes, can_reassign: call.caller.profile.grants.can_reassign };
  }
}

function overview({ caller }: CallContext, { home, readable }: EffectiveLanes) {
  return {
    profile: caller.profile.name,
    home_lane: home?.name ?? null,
    home_lane_uuid: home?.id ?? null,
    read_lanes: readable.map((lane) => lane.named),
  };
}
