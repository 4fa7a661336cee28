import { Injectable, UseGuards } from '@nestjs/common';
import { Action, CallContext, Download } from '../actions/index.js';
import { ExportInput } from './audit.inputs.js';
import { AuditorGuard } from './auditor.guard.js';
import { Chain } from './chain.js';

const auditing = { scope: 'audit:all', effect: 'read' } as const;

@Injectable()
@UseGuards(AuditorGuard)
export class ProofActions {
  constructor(private readonly chain: Chain) {}

  @Action({ ...auditing, name: 'audit.verify', summary: 'Walk the whole chain.', route: 'GET /audit/verify' })
  verify(call: CallContext) {
    return this.chain.verify(call);
  }

  @Action({
    ...auditing,
    name: 'audit.export',
    summary: 'Stream the sealed events as JSONL.',
    route: 'GET /audit/export',
    download: 'application/x-ndjson',
  })
  async export(call: CallContext, { since_seq }: ExportInput) {
    return new Download(await this.chain.export(call, since_seq), { fileName: 'audit.jsonl' });
  }
}
