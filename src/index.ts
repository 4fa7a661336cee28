// The public API. Everything listed here must work in every later release, so the list stays short.
export { PurserModule, type PurserOptions } from './purser.module.js';
export type * as Types from './types.js';

// Declaring actions
export { Action, callOf, CallContext, Calls, type Reply } from './core/actions/index.js';
export { Declares, defineErrors, defineEvents, Errors, PurserError } from './core/kernel/index.js';
export { Doc, IsDay, IsId, IsMoment, Secret } from './core/schema/index.js';
export { Listen, Trail, type AuditEvent } from './core/trail/index.js';

// The database, jobs and health checks
export { Job, SessionFactory, type Session } from './core/database/index.js';
export { HealthCheck, type HealthContext, type HealthFinding } from './core/health/index.js';

// Controllers
export { CurrentCall, PurserAuthGuard } from './transports/http/index.js';

// Signing in
export { Authenticator, type Identity } from './core/access/index.js';

// Tools
export {
  Command,
  CommandRefusal,
  OutcomeUnknown,
  FromCaller,
  NoParams,
  Rows,
  Unit,
  WholeFile,
} from './features/tools/index.js';
export type { AttachedFile, CommandContext, CommandResult, RowStream } from './features/tools/index.js';
export { CommandGuard, ToolRunner, ToolsModule } from './features/tools/index.js';
export { CommandPolicy, type PolicyDecision, type PolicyRequest } from './features/policy/index.js';

// Files
export { BlobStore, CallerFiles, FilesModule, type StoredBlob } from './core/files/index.js';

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
} from './features/runbooks/index.js';

// Records
export { Embedder, LaneGuard, RecordsModule, RecordsService } from './features/records/index.js';

// Audit
export { AuditModule, AuditorGuard, AuditService } from './features/audit/index.js';
