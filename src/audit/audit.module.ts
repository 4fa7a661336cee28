import { Module } from '@nestjs/common';
import { Declares } from '../kernel/index.js';
import { AuditActions } from './audit.actions.js';
import { AuditService } from './audit.service.js';
import { AuditorGuard } from './auditor.guard.js';
import { Chain } from './chain.js';
import { EventVisibility } from './event-visibility.js';
import { ProofActions } from './proof.actions.js';

@Declares({ tools: { e_audit: { description: 'Read the audit trail.' } } })
@Module({
  providers: [AuditService, EventVisibility, Chain, AuditorGuard, AuditActions, ProofActions],
  exports: [AuditService, AuditorGuard],
})
export class AuditModule {}
