import { Injectable } from '@nestjs/common';
import { TargetResolver, type ResolvedTarget, type Session } from 'purser';
import { Freeze } from './freeze.entity.js';

/** Gives each freeze a runbook for lifting it, as `freeze:<unit>`. */
@Injectable()
export class FreezeTargets extends TargetResolver {
  readonly type = 'freeze';

  async resolve(db: Session, unit: string): Promise<ResolvedTarget | undefined> {
    const freeze = await db.manager.findOneBy(Freeze, { unit });
    // The key is the row's id, so the unit's next freeze starts with no runs.
    return freeze ? { key: String(freeze.id), recipe_id: 'freeze.lift' } : undefined;
  }

  override async list(db: Session): Promise<string[]> {
    return (await db.manager.find(Freeze)).map(({ unit }) => unit);
  }
}
