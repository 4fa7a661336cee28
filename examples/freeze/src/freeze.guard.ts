import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { callOf } from 'purser';
import { FreezeErrors } from './freeze.declarations.js';
import { Freeze } from './freeze.entity.js';

/** Turns away the commands of a frozen unit, whether they come by MCP, by REST or from a script. */
@Injectable()
export class FreezeGuard implements CanActivate {
  async canActivate(context: ExecutionContext): Promise<boolean> {
    const call = callOf(context);
    if (call.action !== 'tool_run') return true;
    const freeze = await call.db.manager.findOneBy(Freeze, { unit: call.arguments.unit as string });
    if (freeze) throw FreezeErrors.unit_frozen({ reason: freeze.reason }).denied();
    return true;
  }
}
