import type { FindOptionsWhere } from 'typeorm';
import type { Session } from '../../database/index.js';
import { RunbookErrors } from '../runbook.errors.js';
import type { Target } from '../targets/target.js';
import { RunEntity } from './run.entity.js';

export function newestRun(db: Session, target: Target, where: FindOptionsWhere<RunEntity> = {}) {
  return db.manager.findOne(RunEntity, { where: { ...where, target_id: target.id }, order: { number: 'DESC' } });
}

/** Another target's run answers as one that does not exist. */
export async function namedRun(db: Session, target: Target, id: string): Promise<RunEntity> {
  const run = await db.manager.findOneBy(RunEntity, { id, target_id: target.id });
  if (!run) throw RunbookErrors.target_not_found();
  return run;
}
