import { Injectable } from '@nestjs/common';
import { type Session } from '../../../core/database/index.js';
import {
  canonicalJson,
  Errors,
  invalidArguments,
  randomHex,
  sha256,
  type EventType,
  type JsonObject,
} from '../../../core/kernel/index.js';
import { Trail } from '../../../core/trail/index.js';
import { freeStepId, MAX_STEPS, plainStep, progressOf, withIds } from '../recipes/checklist.js';
import { stampOf } from '../recipes/recipe.entity.js';
import type { RunbookContext } from '../runbook-context.js';
import { RunbookErrors, RunbookEvents } from '../runbooks.declarations.js';
import { lastRunSummary } from '../runs/run-lookup.js';
import { type Due } from '../schedules/due-state.js';
import { ScheduleStore } from '../schedules/schedule.store.js';
import type { TargetInput } from '../targets/target.dto.js';
import { isQueue, type Target } from '../targets/target.js';
import { TargetsService } from '../targets/targets.service.js';
import { assertLockedStepsKept } from './locked-steps.js';
import type { AddItemInput, CheckItemInput, EditInput, ItemInput, ResetInput, SetInput } from './runbook.dto.js';
import { RunbookEntity, type RunbookContent } from './runbook.entity.js';
import { loadRunbook, runbookOf, type Runbook } from './runbook.js';

interface Edit {
  /** What to replace, or null to go back to the recipe. */
  readonly changes: Partial<RunbookContent> | null;
  readonly data?: JsonObject;
}

interface Status {
  readonly last_run: Awaited<ReturnType<typeof lastRunSummary>>;
  readonly due?: Due;
}

/** Reads and edits a target's runbook. It takes validated input, and does not authorize. */
@Injectable()
export class RunbookService {
  constructor(
    private readonly targets: TargetsService,
    private readonly schedules: ScheduleStore,
    private readonly trail: Trail,
  ) {}

  async get(context: RunbookContext, input: TargetInput) {
    const { db } = context;
    const target = await this.targets.getForRead(context, input.target);
    return documentOf(target, ...(await Promise.all([loadRunbook(db, target), this.statusOf(db, target)])));
  }

  set(context: RunbookContext, input: SetInput) {
    return this.edit(context, input, RunbookEvents.runbook_set, (before) => {
      const fields = ['topic', 'description', 'checklist'] as const;
      const given = fields.filter((field) => input[field] !== undefined);
      if (given.length === 0) throw invalidArguments({ field: 'topic', rule: 'required', allowed: fields });

      const inherited = new Set(before.checklist.filter(({ own }) => !own).map(({ id }) => id));
      const steps = input.checklist && withIds(input.checklist);
      const checklist = steps?.map((step) => ({ ...step, own: !inherited.has(step.id) }));
      return { changes: { topic: input.topic, description: input.description, checklist }, data: { fields: given } };
    });
  }

  addItem(context: RunbookContext, input: AddItemInput) {
    const { text, required } = input;
    return this.edit(context, input, RunbookEvents.runbook_item_added, ({ checklist }) => {
      if (checklist.length >= MAX_STEPS) throw invalidArguments({ field: 'checklist', rule: 'max', limit: MAX_STEPS });
      const id = freeStepId(text, new Set(checklist.map((step) => step.id)));
      const added = { id, text, required, done: false, own: true };
      return { changes: { checklist: [...checklist, added] }, data: { item_id: id, text, required } };
    });
  }

  removeItem(context: RunbookContext, input: ItemInput) {
    return this.edit(context, input, RunbookEvents.runbook_item_removed, (before) => {
      const removed = stepOf(before, input.item_id);
      const checklist = before.checklist.filter((step) => step !== removed);
      return { changes: { checklist }, data: { item_id: removed.id, text: removed.text, required: removed.required } };
    });
  }

  checkItem(context: RunbookContext, input: CheckItemInput) {
    const { item_id, done } = input;
    return this.edit(context, input, RunbookEvents.runbook_item_checked, (before) => {
      const checked = stepOf(before, item_id);
      const checklist = before.checklist.map((step) => (step === checked ? { ...step, done } : step));
      return { changes: { checklist }, data: { item_id, done } };
    });
  }

  reset(context: RunbookContext, input: ResetInput) {
    return this.edit(context, input, RunbookEvents.runbook_reset, () => {
      if (!input.confirm) throw Errors.confirmation_required();
      return { changes: null };
    });
  }

  private edit(context: RunbookContext, input: EditInput, event: EventType, apply: (before: Runbook) => Edit) {
    const { db } = context;
    return this.targets.change(db, input.target, async (target) => {
      if (isQueue(target)) throw RunbookErrors.read_only_target();
      const before = await loadRunbook(db, target);
      if (input.expected_revision !== before.revision) throw Errors.revision_conflict();

      const { changes, data } = apply(before);
      if (changes?.checklist) assertLockedStepsKept(changes.checklist, target);
      const content = changes && {
        topic: changes.topic ?? before.topic,
        description: changes.description ?? before.description,
        checklist: changes.checklist ?? before.checklist,
      };
      const stored = { target_id: target.id, revision: `custom-${randomHex(8)}`, content };
      await db.manager.upsert(RunbookEntity, stored, ['target_id']);

      const after = runbookOf(target, stored);
      this.trail.append(context, event, {
        subject: { target: target.name, target_key: target.key },
        data: { ...data, revision: after.revision, ...(content && { sha256: sha256(canonicalJson(content)) }) },
      });
      return documentOf(target, after, await this.statusOf(db, target));
    });
  }

  private async statusOf(db: Session, target: Target): Promise<Status> {
    const last_run = await lastRunSummary(db, target);
    if (!target.recipe.spec.schedule) return { last_run };
    return { last_run, due: (await this.schedules.dueOf(db, [target.id])).get(target.id) };
  }
}

function documentOf(target: Target, runbook: Runbook, status: Status) {
  const { inputs, schedule, max_seconds } = target.recipe.spec;
  return {
    target: target.name,
    state: runbook.custom ? 'custom' : 'default',
    revision: runbook.revision,
    topic: runbook.topic,
    description: runbook.description,
    checklist: runbook.checklist.map((step) => ({ ...plainStep(step), done: step.done })),
    progress: progressOf(runbook.checklist),
    recipe: stampOf(target.recipe),
    ...(inputs && { inputs: inputs as Record<string, object> }),
    ...(schedule && { schedule: { ...schedule } }),
    ...(max_seconds !== undefined && { max_seconds }),
    ...status,
  };
}

function stepOf({ checklist }: Runbook, itemId: string) {
  const step = checklist.find(({ id }) => id === itemId);
  if (!step) throw RunbookErrors.item_not_found();
  return step;
}
