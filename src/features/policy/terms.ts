import type { BudgetSpec, FixedSpec, MaskSpec, Profile, RuleSpec } from '../../core/access/index.js';
import { matchesPattern } from '../../core/kernel/index.js';
import { grantNameOf, type CommandDefinition, type UnitDefinition } from '../tools/index.js';

/** The unit names in an entry, also in a malformed one such as `A.x, B.y` or `A:x`. */
const NAMED_UNITS = /(?<=^|[\s,;])[\w-]+(?![\w*-])/g;

/** The name of the rule that a profile's `needs_approval` stands for. */
export const NEEDS_APPROVAL = 'needs_approval';

/** What a profile says about one command. */
export interface Terms {
  readonly rules: readonly RuleSpec[];
  readonly budgets: readonly BudgetSpec[];
  readonly masks: readonly MaskSpec[];
  /** Under the names that the command declares. */
  readonly fixed: readonly { rule: string; name: string; value: unknown }[];
  readonly isEmpty: boolean;
}

/** This cache needs no invalidation. Profiles and commands are immutable, and an edit creates a new object. */
const cache = new WeakMap<Profile, WeakMap<CommandDefinition, Terms>>();

export function termsOf(profile: Profile, unit: UnitDefinition, command: CommandDefinition): Terms {
  let known = cache.get(profile);
  if (!known) cache.set(profile, (known = new WeakMap()));
  let terms = known.get(command);
  if (!terms) known.set(command, (terms = collect(profile, unit, command)));
  return terms;
}

/**
 * If an entry names the unit but matches none of its commands, it has a typo or the command was renamed. The intended
 * command is unknown, so a rule or a budget then holds for every writing command of the unit. Fixed parameters and
 * masks guard what is read too, so they hold for all.
 */
function collect({ grants }: Profile, unit: UnitDefinition, command: CommandDefinition): Terms {
  const isStray = (pattern: string) =>
    pattern.match(NAMED_UNITS)?.includes(unit.name.toLowerCase()) === true &&
    !unit.commands.some((other) => matchesPattern(pattern, grantNameOf(other)));
  const applying = <Entry extends { commands: string[] }>(entries: Entry[] | undefined, takesStrays: boolean) =>
    (entries ?? []).filter(({ commands }) =>
      commands
        .map((pattern) => pattern.toLowerCase())
        .some((pattern) => matchesPattern(pattern, grantNameOf(command)) || (takesStrays && isStray(pattern))),
    );
  const writes = command.effect !== 'read';
  const always: RuleSpec = { name: NEEDS_APPROVAL, commands: grants.needs_approval, then: 'ask' };
  const terms = {
    rules: applying([...(grants.rules ?? []), always], writes),
    budgets: applying(grants.budgets, writes),
    masks: applying(grants.masks, true),
    fixed: applying(grants.fixed, true).flatMap((entry) => declaredIn(entry, command)),
  };
  return { ...terms, isEmpty: Object.values(terms).every(({ length }) => length === 0) };
}

function declaredIn({ name: rule = 'fixed', params }: FixedSpec, { signature }: CommandDefinition): Terms['fixed'] {
  const values = new Map(Object.entries(params).map(([name, value]) => [name.toLowerCase(), value]));
  return Object.keys(signature.published.properties ?? {})
    .filter((name) => values.has(name.toLowerCase()))
    .map((name) => ({ rule, name, value: values.get(name.toLowerCase()) }));
}
