import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startTestServer } from 'purser/testing';
import Plugin from './plugin.js';

test('an agent that is granted the command is greeted', async (t) => {
  const server = await startTestServer({ plugins: [Plugin] });
  t.after(() => server.close());
  const agent = await server.agent({ scopes: ['tools:read'], commands: ['GREETINGS.*'] });

  const reply = await agent.call('tool_run', { unit: 'GREETINGS', command: 'greet', params: { name: 'world' } });

  assert.deepEqual(reply.detail, { greeting: 'Hello, world!' });
});
