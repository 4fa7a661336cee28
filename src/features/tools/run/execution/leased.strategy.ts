import { Injectable } from '@nestjs/common';
import { IdempotencyLeaseService, NO_LEASE, type Lease } from '../../../../core/actions/index.js';
import { codeOf } from '../../../../core/kernel/index.js';
import { RunChanged } from '../../../../core/ports/index.js';
import { Trail } from '../../../../core/trail/index.js';
import { OutcomeUnknown, UncertainRefusal, type AttachedFile } from '../../registry/command-api.js';
import { CallErrors, CallEvents } from '../../tools.declarations.js';
import { AttachmentService } from '../input/attachment.service.js';
import type { PolicyClaim } from '../policy-parts.js';
import type { ToolRunReply } from '../tool-run.dto.js';
import { fingerprintOf, type ValidatedRun } from '../validated-run.js';
import { isCallersFault } from './command-supervisor.js';
import type { RunStages, RunStrategy } from './run-strategy.js';

/** These codes mean that the command itself reported that it did not do its work. */
const DEFINITE_FAILURES = ['command_refused', 'command_failed'];

/**
 * Runs a reading or an external command. No transaction is open while it runs, so a lease holds its idempotency key.
 * One transaction runs before the command, if needed, and one after it.
 */
@Injectable()
export class LeasedStrategy implements RunStrategy {
  constructor(
    private readonly leases: IdempotencyLeaseService,
    private readonly attachments: AttachmentService,
    private readonly trail: Trail,
  ) {}

  runOnce(run: ValidatedRun, claim: PolicyClaim | undefined, stages: RunStages): Promise<ToolRunReply> {
    const work = (lease: Lease) => this.runWithLease(run, claim, stages, lease);
    // Only a plain read can get here inside a transaction. It runs without a lease, which could not be renewed there.
    if (run.call.db.inTransaction) return work(NO_LEASE);
    const abandoned = (call_id: string) => CallErrors.outcome_unknown({ call_id });
    return this.leases.once(run.call, { input: fingerprintOf(run), abandoned }, work);
  }

  private async runWithLease(run: ValidatedRun, claim: PolicyClaim | undefined, stages: RunStages, lease: Lease) {
    const { call, command } = run;
    const isRead = command.effect === 'read';
    const keepsFiles = !isRead && !command.sentFiles;
    const files = await this.begin(run, claim, lease);
    const progress = { returned: false };
    try {
      const output = await stages.execute(files, () => (progress.returned = true));
      const commit = () =>
        call.db.transaction(async () => {
          const reply = await stages.complete(output);
          if (!keepsFiles) await this.attachments.release(call, files);
          await claim?.confirm();
          await lease.bind(reply);
          return reply;
        });
      // The second attempt reads the step's run under its lock, so it cannot fail in this way.
      return await commit().catch((error: unknown) => {
        if (error instanceof RunChanged) return commit();
        throw error;
      });
    } catch (error) {
      if (error instanceof UncertainRefusal && !isRead) {
        run.event.markOutcomeUnknown();
        await lease.bindFailure(error);
        if (!keepsFiles) await this.attachments.release(call, files);
        throw error;
      }
      const hadNoEffect = isRead ? codeOf(error) !== 'command_timeout' : !progress.returned && isDefinite(error);
      if (command.external && !hadNoEffect) run.event.markOutcomeUnknown();
      // A command that may have taken effect may also have stored the ids of its files, so those files are kept.
      if (hadNoEffect || isRead) await this.undo(run, claim, files, hadNoEffect ? lease : undefined);
      else if (!keepsFiles) await this.attachments.release(call, files);
      throw error instanceof OutcomeUnknown ? CallErrors.outcome_unknown({ ...error.fields, call_id: call.id }) : error;
    }
  }

  private async begin(run: ValidatedRun, claim: PolicyClaim | undefined, lease: Lease): Promise<AttachedFile[]> {
    const { call, command, attachments, event } = run;
    call.signal.throwIfAborted();
    const isTaken = !claim || (await claim.takeInGroup());
    if (!command.external && attachments.length === 0 && isTaken) return [];
    try {
      return await call.db.transaction(async () => {
        if (!isTaken) await claim.take();
        if (command.external) {
          await lease.setIrrevocable(true);
          this.trail.append(call, CallEvents.tool_run_started, event.ofStart());
        }
        return this.attachments.keep(call, attachments);
      });
    } catch (error) {
      if (claim && isTaken) await call.db.transaction(() => claim.giveBack());
      throw error;
    }
  }

  /**
   * Undoes what `begin` committed. `lease` is passed only if the command certainly had no effect, and is then freed.
   */
  private async undo(run: ValidatedRun, claim: PolicyClaim | undefined, files: readonly AttachedFile[], lease?: Lease) {
    const { call, command } = run;
    if (!command.external && files.length === 0 && !claim) return;
    await call.db.transaction(async () => {
      await lease?.setIrrevocable(false);
      if (lease !== undefined || !command.external) await claim?.giveBack();
      await this.attachments.release(call, files);
    });
  }
}

function isDefinite(error: unknown): boolean {
  return DEFINITE_FAILURES.includes(codeOf(error) ?? '') || isCallersFault(error);
}
