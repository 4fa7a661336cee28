import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const BATCH = 500;

/** Reads a folder with `turns.jsonl` and `questions.jsonl`, as docs/search.md describes them. */
export function readDialogues(folder) {
  const read = (name) =>
    readFileSync(join(folder, name), 'utf8')
      .split('\n')
      .filter((line) => line.trim())
      .map((line) => JSON.parse(line));
  return { turns: read('turns.jsonl'), questions: read('questions.jsonl') };
}

export function recordOf({ text, caption, thread, speaker, date }) {
  return {
    content: caption ? `${text}\n${caption}` : text,
    thread,
    properties: [`speaker:${speaker}`, `date:${date}`],
  };
}

/** Makes a lane, and an MCP client that reads and writes nothing else. */
export async function openLane(server, lane) {
  succeeded(await server.admin.rest(`PUT /lanes/${lane}`, {}));
  const agent = await server.agent({ scopes: ['records:write'], home_lane: lane });
  const call = async (tool, args) => succeeded(await agent.call(tool, args));
  return {
    ingest: (record) => call('e_write', { action: 'ingest', ...record }),
    find: async (query) => (await call('e_read', { action: 'find', query, limit: 10 })).records,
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

/** The share of the evidence that is among the turns found. */
export function recallOf(evidence, found) {
  const wanted = [...new Set(evidence)];
  return wanted.filter((id) => found.includes(id)).length / wanted.length;
}

export const percent = (shares) => Number(((100 * shares.reduce((a, b) => a + b, 0)) / shares.length).toFixed(1));

function succeeded(reply) {
  if (!reply.ok) throw new Error(`A call failed: ${JSON.stringify(reply)}`);
  return reply;
}
