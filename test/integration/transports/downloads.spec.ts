import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseCopier } from '../../../src/core/database/embedded/database-copier.service.js';
import { Database } from '../../../src/core/database/index.js';
import { useServer } from '../../support/server.js';

const server = useServer();
afterEach(() => jest.restoreAllMocks());

it('does not take a client for stalled while it waits for the server', async () => {
  const sockets = jest.spyOn(Socket.prototype, 'setTimeout');
  jest.spyOn(server.app.get(DatabaseCopier), 'read').mockImplementation(async (_, work) => {
    await sleep(50);
    // As if a minute had passed.
    for (const socket of new Set<Socket>(sockets.mock.contexts)) if (socket.timeout === 60_000) socket.emit('timeout');
    return work(server.app.get(Database).session());
  });

  const response = await server.admin.fetch('GET /backup');

  expect((await response.arrayBuffer()).byteLength).toBeGreaterThan(1000);
  expect(sockets).toHaveBeenCalledWith(60_000);
});
