import { Injectable } from '@nestjs/common';
import { Listen, type AuditEvent, type Session } from 'purser';
import { Freeze } from './freeze.entity.js';

/** Shows how much work waits on each freeze. */
@Injectable()
export class RefusalCounter {
  @Listen('tool_run')
  async count({ subject, data }: AuditEvent, db: Session): Promise<void> {
    if (data?.error === 'unit_frozen') await db.manager.increment(Freeze, { unit: subject.unit }, 'refused', 1);
  }
}
