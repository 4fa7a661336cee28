import { canonicalJson, type JsonObject } from '../../../core/kernel/index.js';
import { isChecked, type Step } from '../recipes/checklist.js';
import { fillPins } from '../recipes/placeholders.js';
import { RunbookErrors } from '../runbooks.declarations.js';
import { idOf, type Target } from '../targets/target.js';
import type { RunbookStep } from './runbook.entity.js';

/** The recipe's steps, with the target's id in their parameters. A run also gives its inputs. */
export function recipeStepsOf({ name, recipe }: Target, inputs?: JsonObject): Step[] {
  return recipe.spec.checklist.map((step) =>
    step.params ? { ...step, params: fillPins(step.params, idOf(name), inputs) } : step,
  );
}

/** A step is locked if it has a command, waits for other steps, or is waited for. */
function lockedIdsOf(recipe: readonly Step[]): Set<string> {
  return new Set(
    recipe.flatMap((step) => (isChecked(step) || step.after?.length ? [step.id, ...(step.after ?? [])] : [])),
  );
}

/** Applies the recipe's current locked steps to a target's own checklist, which may be older. */
export function withLockedSteps(stored: readonly RunbookStep[], recipe: readonly Step[]): RunbookStep[] {
  const steps: RunbookStep[] = stored.map(({ command: _command, params: _params, after: _after, ...step }) => step);
  const lockedIds = lockedIdsOf(recipe);
  let insertAt = 0;
  for (const step of recipe) {
    const index = steps.findIndex(({ id }) => id === step.id);
    if (index >= 0) insertAt = index + 1;
    if (!lockedIds.has(step.id)) continue;
    // Keep the stored text and `done` only if the stored step has the same command. Otherwise it was a different step.
    const copy = stored.find(
      ({ id, command, own }) => id === step.id && !own && command?.toLowerCase() === step.command?.toLowerCase(),
    );
    const { text = step.text, done = false, required = false } = copy ?? {};
    const locked = { ...step, text, required: step.required || required, done, own: false };
    if (index >= 0) steps[index] = locked;
    else steps.splice(insertAt++, 0, locked);
  }
  return steps;
}

/**
 * Rejects a checklist that adds or removes a locked step, makes it optional, or changes its command, parameters or
 * `after`. A locked step may be reworded or moved.
 */
export function assertLockedStepsKept(checklist: readonly Step[], target: Target): void {
  const filled = recipeStepsOf(target);
  const lockedIds = lockedIdsOf(filled);
  for (const [index, step] of filled.entries()) {
    if (!lockedIds.has(step.id)) continue;
    const kept = checklist.find(({ id }) => id === step.id);
    const allowed = [step, target.recipe.spec.checklist[index] ?? step].map(lockedPartOf);
    if (!kept || !allowed.includes(lockedPartOf(kept)) || (step.required && !kept.required)) throw locked(step);
  }
  const added = checklist.find(
    ({ id, command, params, after }) => (command ?? params ?? after?.[0]) !== undefined && !lockedIds.has(id),
  );
  if (added) throw locked(added);
}

const lockedPartOf = ({ command, params = {}, after = [] }: Step) =>
  canonicalJson({ command: command?.toLowerCase(), params, after: [...after].sort() });
const locked = ({ id }: Step) => RunbookErrors.step_locked({ item_id: id });
