import { Injectable } from '@nestjs/common';
import type { CallContext } from '../../../core/actions/index.js';
import { violates } from '../../../core/database/index.js';
import { Clock, Errors, type JsonObject } from '../../../core/kernel/index.js';
import { type CallFacts, RunChanged, RunSteps, type StepOfRun, type StepResult } from '../../../core/ports/index.js';
import { Trail } from '../../../core/trail/index.js';
import { pinsOf, type Step } from '../recipes/checklist.js';
import { assertInOrder } from '../recipes/step-order.js';
import { RunbookErrors, RunbookEvents } from '../runbooks.declarations.js';
import { MAX_EVIDENCE_WITH_PROOFS } from '../runs/evidence.entity.js';
import { LOCK_RUN } from '../runs/run-lookup.js';
import { actorOf, type RunEntity } from '../runs/run.entity.js';
import { isResolvedId } from '../targets/target.js';
import { TargetsService } from '../targets/targets.service.js';

interface RunState {
  readonly open: boolean;
  readonly target_exists: boolean;
  readonly done: string[];
  readonly evidence: number;
}

type FoundRun = RunState & Pick<RunEntity, 'target' | 'target_id' | 'topic' | 'inputs' | 'checklist' | 'revision'>;
type RunVersion = Pick<FoundRun, 'open' | 'revision'>;

/** Only a resolver knows whether a plugin's target exists, so that is asked apart. */
const STATE = `
  outcome IS NULL AS open,
  target_id LIKE '%:%' OR EXISTS (SELECT FROM targets WHERE name = target AND id::text = target_id) AS target_exists,
  ARRAY(SELECT item_id FROM (
    SELECT DISTINCT ON (item_id) item_id, done FROM run_ticks WHERE run_id = $1 ORDER BY item_id, revision DESC
  ) AS latest WHERE done) AS done,
  (SELECT count(*) FROM run_evidence WHERE run_id = $1) AS evidence`;

/** A step is also used up by a proof that came from a caller with a plain grant. */
const USED_BY = `coalesce(
  (SELECT call_id FROM step_uses WHERE run_id = $1 AND item_id = $2),
  (SELECT call_id FROM run_evidence e JOIN step_proofs p ON p.call_id = e.value
   WHERE (e.run_id, p.run_id, p.item_id) = ($1, $1, $2) LIMIT 1))`;

const LOCK_RUNS =
  'SELECT FROM runs WHERE id = ANY(ARRAY(SELECT json_array_elements_text($1))) ORDER BY id FOR NO KEY UPDATE';

/**
 * The tick and its evidence each take one revision. If a run no longer has the expected revision, its proof gets no
 * run, which fails the statement. `ANY` keeps the planner on the index, since it cannot know how few the rows are.
 */
const TICKS = `
  WITH step AS (
    SELECT * FROM json_to_recordset($1)
      AS step (run_id text, item_id text, expected integer, call_id text, facts text, actor text, at timestamptz)),
  run AS (
    UPDATE runs SET revision = revision + 2
    WHERE id = ANY(ARRAY(SELECT run_id FROM step)) AND (id, revision) IN (SELECT run_id, expected FROM step)
    RETURNING id, revision),
  ticked AS (SELECT * FROM step LEFT JOIN run ON (run.id, run.revision) = (run_id, expected + 2)),
  tick AS (
    INSERT INTO run_ticks (run_id, item_id, revision, done, actor, at, done_at)
    SELECT id, item_id, revision - 1, true, actor::json, at, clock_timestamp() FROM ticked WHERE id IS NOT NULL),
  evidence AS (
    INSERT INTO run_evidence (run_id, item_id, revision, kind, value, call, actor, at)
    SELECT id, item_id, revision, 'call', call_id, facts::json, actor::json, at FROM ticked WHERE id IS NOT NULL)
  INSERT INTO step_proofs (call_id, run_id, item_id) SELECT call_id, id, item_id FROM ticked`;

/** Binds a `tool_run` to a step of a run. */
@Injectable()
export class RunStepsService extends RunSteps {
  constructor(
    private readonly targets: TargetsService,
    private readonly clock: Clock,
    private readonly trail: Trail,
  ) {
    super();
  }

  async find(call: CallContext, run_id: string, item_id: string, command: string): Promise<StepOfRun> {
    const { db } = call;
    const { run, target } = await this.grantedRun(call, run_id);
    const step = run.checklist.find(({ id }) => id === item_id);
    if (!step) throw RunbookErrors.item_not_found();
    if (step.command?.toLowerCase() !== command.toLowerCase())
      throw RunbookErrors.proof_required({ reason: 'other_command', item_id, command: step.command });

    const inputs = (run.inputs ?? undefined) as JsonObject | undefined;
    // While the run is assumed to be unchanged, the tick needs no query, and can share a commit with other calls.
    let assumed: RunVersion | undefined = run;
    return {
      view: { run_id, item_id, target, topic: run.topic ?? '', text: step.text, inputs },
      pins: pinsOf(step),
      assertReady: () => {
        assertReady(run, step);
      },
      take: (once) => {
        assumed = undefined;
        return take(call, run_id, step, once);
      },
      giveBack: async () => {
        await db.execute('DELETE FROM step_uses WHERE (run_id, item_id, call_id) = ($1, $2, $3)', [
          run_id,
          item_id,
          call.id,
        ]);
      },
      lock: () => {
        db.deferInsert(LOCK_RUNS, JSON.stringify([run_id]));
      },
      tick: async (facts) => {
        const version = assumed ?? (await lockedVersion(call, run_id));
        assumed = undefined;
        if (!version?.open) return { run_id, revision: String(version?.revision), ticked: false };
        return this.tick(call, { target, run_id }, step, facts, version.revision);
      },
    };
  }

  private async grantedRun({ db, caller }: CallContext, runId: string) {
    const sql = `SELECT target, target_id, topic, inputs, checklist, revision, ${STATE} FROM runs WHERE id = $1`;
    const [run] = await db.lookup<FoundRun>(sql, [runId]);
    if (!run?.target || !run.target_exists) throw RunbookErrors.target_not_found();
    const { target_id } = run;
    const target = isResolvedId(target_id) ? await this.targets.presentName(db, run.target, target_id) : run.target;
    if (target === undefined || !caller.profile.coversTarget(target))
      throw RunbookErrors.target_not_found().concealing({ target: run.target });
    return { run, target };
  }

  private tick(
    call: CallContext,
    subject: { target: string; run_id: string },
    step: Step,
    facts: CallFacts,
    expected: number,
  ): StepResult {
    const { run_id } = subject;
    const row = {
      run_id,
      item_id: step.id,
      expected,
      call_id: call.id,
      facts: JSON.stringify(facts),
      actor: JSON.stringify(actorOf(call)),
      at: this.clock.now(),
    };
    call.db.deferInsert(TICKS, JSON.stringify([row]), (error) =>
      violates(error, 'not_null') ? new RunChanged() : error,
    );
    const data = {
      item_id: step.id,
      text: step.text,
      done: true,
      note: null,
      call_id: call.id,
      checked: true,
      call: facts,
    };
    this.trail.append(call, RunbookEvents.run_ticked, { subject, data });
    return { run_id, revision: String(expected + 2) };
  }
}

function lockedVersion({ db }: CallContext, runId: string): Promise<RunVersion | undefined> {
  return db.first('SELECT outcome IS NULL AS open, revision FROM runs WHERE id = $1 FOR NO KEY UPDATE', [runId]);
}

/** Returns the id of the call that has used the step already, if there is one. */
async function take({ db, id }: CallContext, runId: string, step: Step, once: boolean): Promise<string | undefined> {
  // A statement of its own, so that the next one sees what the lock's last holder wrote.
  db.defer(LOCK_RUN, [runId]);
  const sql = `SELECT ${STATE}, CASE WHEN $3 THEN ${USED_BY} END AS used_by FROM runs WHERE id = $1`;
  const run = await db.first<RunState & { used_by: string | null }>(sql, [runId, step.id, once]);
  if (!run?.target_exists) throw RunbookErrors.target_not_found();
  if (run.open && run.used_by !== null) return run.used_by;
  assertReady(run, step);
  if (once) db.defer('INSERT INTO step_uses VALUES ($1, $2, $3)', [runId, step.id, id]);
  return undefined;
}

function assertReady({ open, done, evidence }: RunState, step: Step): void {
  if (!open) throw RunbookErrors.run_closed();
  assertInOrder(step, new Set(done));
  if (evidence >= MAX_EVIDENCE_WITH_PROOFS)
    throw Errors.too_large({ field: 'evidence', limit: MAX_EVIDENCE_WITH_PROOFS });
}
