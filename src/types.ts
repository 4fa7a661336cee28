// The other types that public signatures name. Few users need one, so they stand under one export, `Types`.
export type { Caller } from './access/credential.js';
export type { Profile } from './access/profile.js';
export type { ActionOptions, Effect } from './actions/action.decorator.js';
export type { CallOrigin } from './actions/call-context.js';
export type { HostCaller } from './actions/calls.js';
export type { Failure, Success } from './actions/reply.js';
export type { ListEventsInput, TraceInput } from './audit/audit.inputs.js';
export type { EventPage } from './audit/audit.service.js';
export type { SettingsInput } from './config/settings.js';
export type { Declarations, EventType } from './kernel/declarations.js';
export type { ErrorFactory, ErrorFields, ErrorSpec, Subject } from './kernel/errors.js';
export type { JsonObject } from './kernel/json.js';
export type { Feature } from './modules.js';
export type { Plugin, PurserParts } from './purser.module.js';
export type { CountInput, FindInput, GetInput, MatchInput } from './records/reading/read.inputs.js';
export type { CorrectionView } from './records/reading/record-view.js';
export type { IngestInput, UpdateInput } from './records/writing/write.inputs.js';
export type {
  AddItemInput,
  CheckItemInput,
  ItemInput,
  ResetInput,
  SetInput,
} from './runbooks/documents/runbook.inputs.js';
export type { Progress } from './runbooks/recipes/checklist.js';
export type { RunbookContext } from './runbooks/runbook-context.js';
export type { RunActor } from './runbooks/runs/run.entity.js';
export type { EvidenceInput, FinishInput, LastRunInput, StartInput, TickInput } from './runbooks/runs/run.inputs.js';
export type { TargetInput } from './runbooks/targets/target.input.js';
export type { ToolRunReply } from './tools/calls/completion.js';
export type { ToolRunInput } from './tools/calls/tool-run.input.js';
export type { StoredFile, Table, WholeFile } from './tools/registry/command-api.js';
export type { CommandOptions, UnitOptions } from './tools/registry/decorators.js';
export type { Actor, Outcome } from './trail/envelope.js';
export type { Author, EventDetails } from './trail/trail.js';
