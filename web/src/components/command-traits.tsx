import type { Reply } from '../api';
import { Badge, type Tone } from './values';

type Command = Extract<NonNullable<Reply<'tool_list'>['commands']>[number], { effect: string }>;

const EFFECTS: Record<Command['effect'], [Tone, string]> = {
  read: ['plain', 'reads'],
  additive: ['info', 'adds'],
  overwrite: ['warn', 'overwrites'],
  destructive: ['bad', 'destroys'],
};

export function CommandTraits({ command }: { command: Command }) {
  const [tone, effect] = EFFECTS[command.effect];
  return (
    <span>
      <Badge tone={tone}>{effect}</Badge> {command.external && <Badge>external</Badge>}{' '}
      {command.needs_approval && <Badge tone="info">needs approval</Badge>}
    </span>
  );
}
