import { sentencesOf } from './sentences.js';

it('words a call that was refused before its command was known', () => {
  const event = { type: 'tool_run', outcome: 'refused', actor: { principal: 'agent' }, subject: {}, data: {} };

  expect(sentencesOf(event as never, new Map(), '')).toContain('agent was refused a command');
});
