import { clientOf, succeeded } from './purser.js';

const BATCH = 500;

/** A client with a stored key and a profile of its own, as an agent has. */
export async function createAgent(purser, name, profile) {
  succeeded(await purser.rest(`PUT /profiles/${name}`, profile));
  const { key } = succeeded(await purser.rest('POST /keys', { principal: name, profiles: [name] }));
  return clientOf(purser.url, key);
}

/** The records of an agent's home lane, over MCP. A call that fails throws. */
export function laneOf(agent) {
  const call = async (tool, args) => succeeded(await agent.call(tool, args));
  return {
    ingest: (record) => call('e_write', { action: 'ingest', ...record }),
    find: async (query) => (await call('e_read', { action: 'find', query, limit: 10 })).records,
    count: async () => (await call('e_read', { action: 'count' })).total,
    async ingestAll(records) {
      const ids = [];
      for (let from = 0; from < records.length; from += BATCH) {
        const reply = await call('e_write', { action: 'ingest_many', records: records.slice(from, from + BATCH) });
        ids.push(...reply.sr_ids);
      }
      return ids;
    },
  };
}
