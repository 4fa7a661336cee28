import type { Profile } from '../access/index.js';
import { isOpenTo, type ActionDefinition, type CallContext, type ToolTraits } from '../actions/index.js';
import { Errors, invalidArguments, type ToolSpec } from '../kernel/index.js';

/** One flat MCP tool, and the actions behind its `action` enum. */
export class McpTool {
  readonly name: string;
  /** False for a tool that is a single action, and has no enum. */
  readonly hasVerbs: boolean;
  private readonly fields: ReadonlySet<string>;

  constructor(
    declaredName: string,
    readonly actions: readonly ActionDefinition[],
    readonly spec: ToolSpec | undefined,
    readonly traits: ToolTraits | undefined,
  ) {
    this.name = traits?.publishedName?.() ?? declaredName;
    this.hasVerbs = actions.some((action) => action.name !== declaredName);
    this.fields = new Set(actions.flatMap(({ shape }) => shape.model.fields.map((field) => field.name)));
  }

  actionsOpenTo(profiles: readonly Profile[]): ActionDefinition[] {
    return this.actions.filter((action) => profiles.some((profile) => isOpenTo(action, profile)));
  }

  /** Maps the call's `action` onto one of ours, and leaves in the call the arguments that are meant for it. */
  readonly pick = (call: CallContext): ActionDefinition => {
    const { action: named, ...rest } = call.arguments;
    const verb = isBlank(named) ? this.spec?.defaultAction : named;
    const action = this.hasVerbs ? this.actions.find(({ name }) => name === verb) : this.actions[0];
    call.action = action?.id ?? this.name;

    if (!action || !isOpenTo(action, call.caller.profile)) {
      const allowed = this.actionsOpenTo([call.caller.profile]).map(({ name }) => name);
      if (action) throw Errors.invalid_action({ allowed }).concealing();
      if (verb === undefined) throw invalidArguments({ field: 'action', rule: 'required', allowed });
      throw Errors.invalid_action({ allowed });
    }
    if (!this.hasVerbs) return action;

    // Clients that must fill every field of the flat schema send blanks for those of the other actions.
    const own = action.shape.schema.properties ?? {};
    const isFiller = ([field, value]: [string, unknown]) => this.fields.has(field) && !(field in own) && isBlank(value);
    call.arguments = Object.fromEntries(Object.entries(rest).filter((entry) => !isFiller(entry)));
    return action;
  };
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}
