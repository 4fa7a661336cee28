import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Declares, TargetResolver } from 'purser';
import { FreezeTargets } from './freeze-targets.js';
import { FreezeActions } from './freeze.actions.js';
import { FreezeErrors, FreezeEvents } from './freeze.declarations.js';
import { Freeze } from './freeze.entity.js';
import { FreezeGuard } from './freeze.guard.js';
import { Freezes1798000200000 } from './migrations/1798000200000-freezes.js';
import { RefusalCounter } from './refusal-counter.js';

/** A change freeze: while a unit is frozen, nobody runs its commands. */
@Declares({
  tools: { freeze: { description: "Stop and resume a unit's commands." } },
  scopes: { 'freezes:manage': { summary: 'Declaring and lifting freezes.' } },
  errors: FreezeErrors,
  events: FreezeEvents,
  entities: [Freeze],
  migrations: [Freezes1798000200000],
})
@Module({
  providers: [
    FreezeActions,
    RefusalCounter,
    { provide: APP_GUARD, useClass: FreezeGuard },
    { provide: TargetResolver, useClass: FreezeTargets },
  ],
})
export default class FreezeModule {}
