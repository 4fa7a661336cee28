import { Injectable } from '@nestjs/common';
import { Action, CallContext, Errors, Trail } from 'purser';
import { FreezeEvents } from './freeze.declarations.js';
import { Freeze } from './freeze.entity.js';
import { FrozenUnit, NewFreeze } from './freeze.inputs.js';

const managing = { tool: 'freeze', scope: 'freezes:manage' } as const;

@Injectable()
export class FreezeActions {
  constructor(private readonly trail: Trail) {}

  @Action({ ...managing, name: 'list', summary: 'All freezes.', effect: 'read', route: 'GET /freezes' })
  async list(call: CallContext) {
    return { freezes: await call.db.manager.find(Freeze, { order: { unit: 'ASC' } }) };
  }

  @Action({ ...managing, name: 'declare', summary: 'Freeze a unit.', effect: 'overwrite', route: 'PUT /freezes/:unit' })
  async declare(call: CallContext, { unit, reason }: NewFreeze) {
    await call.db.manager.upsert(Freeze, { unit, reason }, ['unit']);
    this.trail.append(call, FreezeEvents.freeze_declared, { subject: { unit }, data: { reason } });
    return { target: `freeze:${unit}` };
  }

  @Action({
    ...managing,
    name: 'lift',
    summary: 'End a freeze.',
    effect: 'destructive',
    route: 'DELETE /freezes/:unit',
  })
  async lift(call: CallContext, { unit }: FrozenUnit) {
    const { affected } = await call.db.manager.delete(Freeze, { unit });
    if (affected === 0) throw Errors.not_found();
    this.trail.append(call, FreezeEvents.freeze_lifted, { subject: { unit } });
    return { lifted: unit };
  }
}
