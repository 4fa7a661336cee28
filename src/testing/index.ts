// The public API of "purser/testing".
export type { TestAgent, TestReply } from './test-agent.js';
export { startTestServer, type TestServer, type TestServerOptions } from './test-server.js';
