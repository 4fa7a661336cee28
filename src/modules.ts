import type { Type } from '@nestjs/common';
import { AccessModule } from './access/index.js';
import { ActionsModule } from './actions/index.js';
import { AdminModule } from './admin/index.js';
import { AuditModule } from './audit/index.js';
import { DatabaseModule } from './database/index.js';
import { HttpModule } from './http/index.js';
import { KernelModule } from './kernel/index.js';
import { McpModule } from './mcp/index.js';
import { RecordsModule } from './records/index.js';
import { RestModule } from './rest/index.js';
import { RunbooksModule } from './runbooks/index.js';
import { ToolsModule } from './tools/index.js';
import { TrailModule } from './trail/index.js';

/** Purser's own modules. Tools are listed to clients in this order. */
export const BUILT_IN_MODULES: Type[] = [
  KernelModule,
  DatabaseModule,
  TrailModule,
  AccessModule,
  ActionsModule,
  HttpModule,
  ToolsModule,
  RunbooksModule,
  RecordsModule,
  AuditModule,
  AdminModule,
  McpModule,
  RestModule,
];
