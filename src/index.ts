// The public API. Whatever is listed here must work in every later release, so it stays short.
export { PurserModule, type PurserOptions } from './purser.module.js';
export type * as Types from './types.js';

// Declaring actions
export { Action, callOf, CallContext, Calls, type Reply } from './actions/index.js';
export { Declares, defineErrors, defineEvents, Errors, PurserError } from './kernel/index.js';
export type { Session } from './database/index.js';
export { Doc, IsDay, IsMoment, Secret } from './schema/index.js';
export { Listen, Trail, type AuditEvent } from './trail/index.js';

// Signing in
export { Authenticator, type Identity } from './access/index.js';

// Tools
export { Command, CommandRefusal, OutcomeUnknown, FromCaller, NoParams, Rows, Unit } from './tools/index.js';
export type { AttachedFile, CommandContext, CommandResult, RowStream } from './tools/index.js';
export { CommandGuard, ToolRunner, ToolsModule } from './tools/index.js';

// Files
export { BlobStore, type StoredBlob } from './tools/index.js';

// Runbooks
export {
  RunbookHandler,
  RunbookService,
  RunbooksModule,
  RunHistory,
  RunService,
  TargetGuard,
  TargetResolver,
  type ResolvedTarget,
  type RunbookRequest,
  type RunbookTarget,
} from './runbooks/index.js';

// Records
export { Embedder, LaneGuard, RecordsModule, RecordsService } from './records/index.js';

// Audit
export { AuditModule, AuditorGuard, AuditService } from './audit/index.js';
