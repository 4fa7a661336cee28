import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../actions/index.js';
import { defineResource, ResourceStore } from '../../admin/index.js';
import { NAME } from '../registry/index.js';
import { DeclaredUnits } from './declared-units.js';
import { UnitBinder } from './unit-binder.js';
import { UnitSpec } from './unit-spec.js';
import { UnitEntity } from './unit.entity.js';

export const UNITS = defineResource({
  plural: 'units',
  singular: 'unit',
  spec: UnitSpec,
  namePattern: NAME,
  seedOrder: 40,
});

@Injectable()
export class UnitStore extends ResourceStore<UnitSpec, UnitEntity> {
  readonly kind = UNITS;
  protected readonly entity = UnitEntity;

  constructor(
    private readonly binder: UnitBinder,
    private readonly units: DeclaredUnits,
  ) {
    super();
  }

  protected override prepare(_call: CallContext, row: UnitEntity): void {
    const { unit, driver } = this.binder.bind(row);
    driver.check(unit);
  }

  protected override changed(call: CallContext): void {
    this.units.invalidate(call.db);
  }
}
