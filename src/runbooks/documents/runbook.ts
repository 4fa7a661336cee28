import type { Session } from '../../database/index.js';
import { sha256 } from '../../kernel/index.js';
import type { Target } from '../targets/target.js';
import { RunbookEntity, type RunbookContent } from './runbook.entity.js';

/** The procedure in force for a target: its own, or else its recipe's. */
export interface Runbook extends RunbookContent {
  readonly custom: boolean;
  readonly revision: string;
}

export async function loadRunbook(db: Session, target: Target): Promise<Runbook> {
  return runbookOf(target, await db.manager.findOneBy(RunbookEntity, { target_id: target.id }));
}

export function runbookOf({ id, recipe }: Target, stored: RunbookEntity | null): Runbook {
  if (stored?.content) return { ...stored.content, custom: true, revision: stored.revision };
  const { topic, description, checklist } = recipe.spec;
  return {
    topic,
    description,
    checklist: checklist.map((step) => ({ ...step, done: false, own: false })),
    custom: false,
    revision: `default-${sha256(JSON.stringify([id, recipe.revision, stored?.revision])).slice(0, 16)}`,
  };
}
