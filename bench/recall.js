// Measures the recall@10 of `e_read` `find` over MCP, with one lane for each conversation.
import { startTestServer } from 'purser/testing';
import { openLane, percent, readDialogues, recallOf, recordOf } from './support/dialogues.js';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node bench/recall.js <folder with turns.jsonl and questions.jsonl>');
  process.exit(2);
}

const { turns, questions } = readDialogues(folder);
const groups = new Map();
const server = await startTestServer();
try {
  for (const [number, conversation] of [...new Set(turns.map((turn) => turn.conversation))].entries()) {
    const lane = await openLane(server, `conversation-${number}`);
    const own = turns.filter((turn) => turn.conversation === conversation);
    const turnOf = new Map((await lane.ingestAll(own.map(recordOf))).map((id, index) => [id, own[index].id]));

    for (const { question, evidence, category } of questions.filter((asked) => asked.conversation === conversation)) {
      const found = (await lane.find(question)).map(({ sr_id }) => turnOf.get(sr_id));
      for (const group of ['all', conversation, `category ${category}`]) {
        groups.set(group, [...(groups.get(group) ?? []), recallOf(evidence, found)]);
      }
    }
  }
} finally {
  await server.close();
}

const rows = [...groups].map(([group, shares]) => [group, { questions: shares.length, 'recall@10': percent(shares) }]);
console.table(Object.fromEntries(rows.sort(([a], [b]) => a.localeCompare(b))));
