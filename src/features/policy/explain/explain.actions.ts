import { Injectable } from '@nestjs/common';
import { ADMIN_SCOPE } from '../../../core/access/index.js';
import { Action, CallContext } from '../../../core/actions/index.js';
import { ExplainInput } from './explain.dto.js';
import { ExplainService } from './explain.service.js';

@Injectable()
export class ExplainActions {
  constructor(private readonly explanations: ExplainService) {}

  @Action({
    name: 'profiles.explain',
    summary: 'What the profile would decide for a call. It runs nothing and spends nothing.',
    scope: ADMIN_SCOPE,
    effect: 'read',
    route: 'POST /profiles/:name/explain',
  })
  explain(call: CallContext, input: ExplainInput) {
    return this.explanations.explain(call, input);
  }
}
