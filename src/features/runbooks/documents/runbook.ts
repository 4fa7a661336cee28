import type { Session } from '../../../core/database/index.js';
import { sha256 } from '../../../core/kernel/index.js';
import type { Target } from '../targets/target.js';
import { recipeStepsOf, withLockedSteps } from './locked-steps.js';
import type { RunbookContent, RunbookEntity } from './runbook.entity.js';

/** The effective procedure of a target: its own copy if it has one, and otherwise its recipe. */
export interface Runbook extends RunbookContent {
  readonly custom: boolean;
  readonly revision: string;
}

export async function loadRunbook(db: Session, target: Target): Promise<Runbook> {
  const [stored] = await db.lookup<RunbookEntity>('SELECT * FROM runbooks WHERE target_id = $1', [target.id]);
  return runbookOf(target, stored);
}

export function runbookOf(target: Target, stored: RunbookEntity | undefined): Runbook {
  const steps = recipeStepsOf(target);
  if (stored?.content) {
    const checklist = withLockedSteps(stored.content.checklist, steps);
    return { ...stored.content, checklist, custom: true, revision: stored.revision };
  }
  const { id, recipe } = target;
  const { topic, description } = recipe.spec;
  return {
    topic,
    description,
    checklist: steps.map((step) => ({ ...step, done: false, own: false })),
    custom: false,
    revision: `default-${sha256(JSON.stringify([id, recipe.revision, stored?.revision])).slice(0, 16)}`,
  };
}
