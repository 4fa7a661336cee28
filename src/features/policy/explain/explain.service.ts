import { Injectable } from '@nestjs/common';
import { ProfileCache } from '../../../core/access/index.js';
import type { CallContext } from '../../../core/actions/index.js';
import { Errors, PurserError } from '../../../core/kernel/index.js';
import {
  findByName,
  isGranted,
  isRunOnly,
  ParameterValidator,
  RegistryErrors,
  UnitRegistry,
} from '../../tools/index.js';
import { BudgetService } from '../budgets/budget.service.js';
import { strictest } from '../policy-decision.js';
import { PolicyDecider } from '../policy-decider.service.js';
import { termsOf } from '../terms.js';
import type { ExplainInput, Explanation } from './explain.dto.js';

/** Takes a call through validation and policy, as another caller, and stops there. */
@Injectable()
export class ExplainService {
  constructor(
    private readonly profiles: ProfileCache,
    private readonly registry: UnitRegistry,
    private readonly validator: ParameterValidator,
    private readonly decider: PolicyDecider,
    private readonly budgets: BudgetService,
  ) {}

  async explain(call: CallContext, input: ExplainInput): Promise<Explanation> {
    const profile = await this.profiles.named(call.db, input.name);
    if (!profile) throw Errors.not_found();
    const unit = await this.registry.unit(call, input.unit);
    const command = findByName(unit.commands, input.command);
    if (!command) throw RegistryErrors.command_not_found();
    if (!isGranted(profile, command)) return { decision: 'deny', error_code: 'command_not_granted' };
    if (isRunOnly(profile, command) && !input.in_run) return { decision: 'deny', error_code: 'run_required' };

    const { principal = call.caller.principal, attributes, params = {} } = input;
    const caller = { principal, profile: profile.name, attributes };
    try {
      const policy = this.decider.begin(call, termsOf(profile, unit, command), caller, command);
      const { asked, charges } = await policy.decide(
        await this.validator.validate(call, command.signature, params, caller, policy),
      );
      const decided = strictest([
        asked,
        await this.budgets.preview(call.db, this.budgets.plan(profile, principal, charges)),
      ]);
      if (!decided) return { decision: 'allow' };
      const { decision, rule, approvers = 1, independent, line } = decided;
      return decision === 'ask'
        ? { decision, rule, approvers, ...(independent && { independent }), line }
        : { decision, rule, error_code: 'budget_exceeded' };
    } catch (error) {
      if (!(error instanceof PurserError) || error.code !== 'rule_denied') throw error;
      const { rule, line } = error.fields as Pick<Explanation, 'rule' | 'line'>;
      return { decision: 'deny', rule, line, error_code: error.code };
    }
  }
}
