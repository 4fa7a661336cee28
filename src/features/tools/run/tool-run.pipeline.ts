import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { CallContext } from '../../../core/actions/index.js';
import type { StepResult } from '../../../core/ports/index.js';
import { Trail } from '../../../core/trail/index.js';
import { CallEvents } from '../tools.declarations.js';
import { CommandResolver, type ResolvedCommand } from './command-resolver.service.js';
import { CommandExecutor, type Output } from './execution/command-executor.service.js';
import { LeasedStrategy } from './execution/leased.strategy.js';
import { TransactionalStrategy } from './execution/transactional.strategy.js';
import { RunValidator } from './input/run-validator.service.js';
import { PolicyService } from './policy.service.js';
import type { StepCall } from './steps/step-call.js';
import { StepFinder } from './steps/step-finder.service.js';
import { TableWriter } from './table-writer.service.js';
import type { TableViews, ToolRunInput, ToolRunReply } from './tool-run.dto.js';
import { withUpstreamText } from './upstream-text.js';
import { isTransactional, type ValidatedRun } from './validated-run.js';

/** The stages of `tool_run`, in order. A stage refuses by throwing, and `ToolRunEvent` then describes the failure. */
@Injectable()
export class ToolRunPipeline {
  constructor(
    private readonly resolver: CommandResolver,
    private readonly steps: StepFinder,
    private readonly validator: RunValidator,
    private readonly policies: PolicyService,
    private readonly transactional: TransactionalStrategy,
    private readonly leased: LeasedStrategy,
    private readonly executor: CommandExecutor,
    private readonly tables: TableWriter,
    private readonly trail: Trail,
  ) {}

  async run(call: CallContext, input: ToolRunInput): Promise<ToolRunReply> {
    // 1. Resolve the command, and check the caller's grant.
    const resolved = await this.resolver.resolve(call, input);

    // 2. Read and validate the input, to its last row. A run's step and the policy each add parameters of their own.
    const { run, step } = await this.validate(call, resolved, input);

    // 3. Apply policy: the command's own guards, and then the step's order, rules, budgets and approvals.
    const claim = await this.policies.check(run, step);

    // The strategy owns the transactions and the idempotency key. A replay skips the remaining stages.
    const strategy = isTransactional(run.command) ? this.transactional : this.leased;
    try {
      return await strategy.runOnce(run, claim, {
        // 4. Execute the command, and mask its result.
        execute: (files, onReturn) => this.executor.execute(run, files, onReturn),

        // These three stages commit together.
        complete: async (output) => {
          // 5. Store the tables. Every call locks the run before the workspace, so two calls cannot deadlock.
          step?.lock();
          const tables = await this.tables.store(run, output.tables);

          // 6. Record the event.
          this.trail.append(call, CallEvents.tool_run, run.event.ofSuccess(tables));

          // 7. Tick the step.
          return replyOf(run, output, tables, await step?.tick(tables));
        },
      });
    } catch (error) {
      throw withUpstreamText(claim ? await claim.afterFailure(error) : error, run);
    }
  }

  /** The profile is read again after a file. If it was edited meanwhile, the input is read again under the new one. */
  private async validate(
    call: CallContext,
    resolved: ResolvedCommand,
    input: ToolRunInput,
  ): Promise<{ run: ValidatedRun; step?: StepCall }> {
    const { grants } = call.caller.profile;
    const step = await this.steps.find(call, resolved, input);
    const policy = this.policies.port.forCall(call, resolved.unit, resolved.command);
    const run = await this.validator.validate(call, resolved, input, policy, step);
    return isDeepStrictEqual(grants, call.caller.profile.grants) ? { run, step } : this.validate(call, resolved, input);
  }
}

function replyOf(
  { call, debug, event }: ValidatedRun,
  output: Output,
  tables: TableViews,
  run?: StepResult,
): ToolRunReply {
  const { queries, milliseconds } = output.meter;
  const command_ms = Math.round(output.milliseconds);
  const time = {
    server_ms: Math.max(Date.now() - event.startedAt, command_ms),
    command_ms,
    ...(debug && { queries, query_ms: Math.round(milliseconds) }),
  };
  return { call_id: call.id, detail: output.detail, tables, withheld: output.withheld, run, time };
}
