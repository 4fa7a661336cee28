import { Injectable } from '@nestjs/common';
import { Action, CallContext, Download } from '../actions/index.js';
import { Backups } from './backups.js';

@Injectable()
export class BackupActions {
  constructor(private readonly backups: Backups) {}

  @Action({
    name: 'backup',
    summary: 'Stream one consistent archive of the database and the files.',
    scope: 'admin',
    effect: 'read',
    route: 'GET /backup',
    download: 'application/octet-stream',
  })
  async backup(call: CallContext) {
    return new Download(await this.backups.start(call), { fileName: 'purser.backup' });
  }
}
