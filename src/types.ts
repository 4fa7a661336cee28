// The other types that appear in public signatures. They are rarely needed, so they are grouped under `Types`.
export type { BudgetSpec, Caller, FixedSpec, MaskSpec, Profile, RuleSpec } from './core/access/index.js';
export type {
  ActionDecorator,
  ActionOptions,
  CallOrigin,
  Effect,
  Failure,
  HostCaller,
  Success,
} from './core/actions/index.js';
export type { SettingsInput } from './core/config/index.js';
export type {
  Declarations,
  ErrorFactory,
  ErrorFields,
  ErrorSpec,
  EventType,
  JsonObject,
  Subject,
} from './core/kernel/index.js';
export type { Actor, Author, EventDetails, Outcome } from './core/trail/index.js';
export type { EventPage, ListEventsInput, TraceInput } from './features/audit/index.js';
export type {
  CorrectionView,
  CountInput,
  FindInput,
  GetInput,
  CorrectInput,
  IngestInput,
  IngestManyInput,
  RetractInput,
  MatchInput,
  UpdateInput,
} from './features/records/index.js';
export type {
  AddItemInput,
  CheckItemInput,
  EvidenceInput,
  FinishInput,
  ItemInput,
  LastRunInput,
  Due,
  Progress,
  ResetInput,
  RunActor,
  RunbookContext,
  SetInput,
  StartInput,
  TargetInput,
  TickInput,
} from './features/runbooks/index.js';
export type {
  CommandOptions,
  Table,
  ToolRunInput,
  ToolRunReply,
  UnitOptions,
  WholeFile,
} from './features/tools/index.js';
export type { Feature } from './modules.js';
export type { Plugin, PurserParts } from './purser.module.js';
export type { JobOptions } from './core/database/index.js';
export type { ByteSource, CommandScope, FileOwner, StoredFile } from './core/files/index.js';
