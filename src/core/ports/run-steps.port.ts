import type { CallContext } from '../actions/index.js';
import type { JsonObject } from '../kernel/index.js';
import type { CallFacts } from './tool-call-lookup.port.js';

/** What an approver sees of the run that a call belongs to. */
export interface StepView {
  readonly run_id: string;
  readonly item_id: string;
  readonly target: string;
  readonly topic: string;
  readonly text: string;
  readonly inputs?: JsonObject;
}

/** The run after a step's command. `ticked` is set if the run was finished while the command ran. */
export interface StepResult {
  run_id: string;
  revision: string;
  ticked?: false;
}

/** One call's use of a step. All but `assertReady` run in the call's open transaction. */
export interface StepOfRun {
  readonly view: StepView;
  /** The values that the recipe pins, with the run's own in their placeholders. */
  readonly pins: JsonObject;
  /** Throws unless the run was open, with the earlier steps done, when the step was found. */
  assertReady(): void;
  /** Locks the run and checks it again. With `once`, it also uses the step up, or returns the call that did. */
  take(once: boolean): Promise<string | undefined>;
  /** Undoes `take`, when it is certain that the command had no effect. */
  giveBack(): Promise<void>;
  /** Locks the run in the open transaction, with no round trip of its own. */
  lock(): void;
  /**
   * Ticks the step, with the call as its proof. If the step was not taken, the first attempt assumes that the run is as
   * it was found. If it is not, the transaction fails with `RunChanged`, and may be run again.
   */
  tick(facts: CallFacts): Promise<StepResult>;
}

export class RunChanged extends Error {}

/** Lets `tool_run` run a step of a run. The runbooks feature provides a subclass. */
export abstract class RunSteps {
  /** Throws unless the caller may work on the run, and the step names this `UNIT.command`. */
  abstract find(call: CallContext, runId: string, itemId: string, command: string): Promise<StepOfRun>;
}
