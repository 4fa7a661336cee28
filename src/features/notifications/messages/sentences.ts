import { shortened } from '../../../core/text/index.js';
import type { AuditEvent } from '../../../core/trail/index.js';

const MAX_NAME_LENGTH = 120;
const MAX_NOTE_LENGTH = 250;
const RESULTS = { ok: 'ran', failed: 'failed to run', refused: 'was refused', unknown: 'may have run' };

/** Says who wants or did what. `summary` is the event type's own sentence, for the types that have none here. */
export function sentencesOf(
  { type, outcome, actor, subject, data }: AuditEvent,
  people: ReadonlyMap<string, string>,
  summary: string,
): string {
  const field = (name: string, maxLength = MAX_NAME_LENGTH) => {
    const value = data?.[name];
    return typeof value === 'string' ? shortened(value, maxLength) : '';
  };
  const name = (text = '') => shortened(text, MAX_NAME_LENGTH);
  const who = name(people.get(actor.principal) ?? actor.principal);
  const requester = name(people.get(String(data?.requested_by))) || field('requested_by') || 'an agent';
  const command =
    name(subject.unit ? `${subject.unit}.${subject.command}` : 'a command') +
    (subject.run_target ? ` in a run of ${name(subject.run_target)}` : '');
  const target = name(subject.target) + (field('topic') && ` (${field('topic')})`);
  const note = field('note') && ` Note: ${field('note', MAX_NOTE_LENGTH)}`;

  switch (type) {
    case 'approval_requested':
      return `${who} wants to run ${command}, and needs approval.`;
    case 'approval_granted':
    case 'approval_denied':
      return `${who} ${type === 'approval_granted' ? 'approved' : 'denied'} ${command} for ${requester}.${data?.still_needed ? ' It needs more approvals.' : ''}${note}`;
    case 'approval_expired':
      return `A request to run ${command} has expired.`;
    case 'tool_run':
      return `${who} ${RESULTS[outcome]} ${command}.`;
    case 'run_due':
      return `${target} is due.`;
    case 'run_overdue':
      return `${target} is overdue. It was due at ${timeOf(field('due_at'))}.`;
    case 'run_stuck':
      return `A run of ${target} is stuck. It has been open since ${timeOf(field('started_at'))}.`;
    case 'run_started':
      return `${who} started a run of ${target}.`;
    case 'run_ticked':
      return `${who} ${data?.done === false ? 'unticked' : 'ticked'} "${field('text')}" in a run of ${target}.${note}`;
    case 'run_finished':
      return `${who} finished a run of ${target} as ${field('outcome') || 'ended'}.`;
    default: {
      const about = Object.entries(subject).filter(([key]) => !/_(?:uuid|key)$/.test(key));
      const names = about.map(([key, value]) => `, ${key} ${name(value)}`).join('');
      return `${summary.split(/(?<=\.) /)[0]?.replaceAll('`', '')} By ${who}${names}.`;
    }
  }
}

const timeOf = (moment: string) => (moment ? `${moment.slice(0, 16).replace('T', ' ')} UTC` : 'an unknown time');
