export { ArchiveHold } from './archive-hold.port.js';
export { CurrentTargets, ReadableLanes } from './event-visibility.port.js';
export { ToolCallLookup, type CallFacts, type FoundToolCall } from './tool-call-lookup.port.js';
export { Notary, type EventsOfRun } from './notary.port.js';
export { RunChanged, RunSteps, type StepOfRun, type StepResult, type StepView } from './run-steps.port.js';
export { SKILL_ACTIONS, type SkillDocument } from './skills.port.js';
export { MAX_REACHED, ReachReporter, verbsOf, type Reached } from './reach.port.js';
