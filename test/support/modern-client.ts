import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** The 2.x client on revision 2026-07-28, with the same `call` as a test agent. */
export async function connectModern({ url, key }) {
  const mcp = new Client({ name: 'tests', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await mcp.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  const call = async (name, args = {}) =>
    JSON.parse((await mcp.callTool({ name, arguments: args })).content[0]['text']);
  return { mcp, call };
}
