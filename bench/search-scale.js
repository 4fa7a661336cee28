// Measures how `find`, a single write and recall change as one lane grows, over MCP.
import console from 'node:console';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import { startTestServer } from 'purser/testing';
import { openLane, percent, readDialogues, recallOf, recordOf } from './dialogues.js';

const QUESTIONS = 200;
const WRITES = 200;
const REST_MS = 4000;

const [folder, ...given] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node bench/search-scale.js <folder with turns.jsonl and questions.jsonl> [size...]');
  process.exit(2);
}
const sizes = given.length > 0 ? given.map(Number) : [10_000, 100_000];
const { turns, questions } = readDialogues(folder);
const sample = questions.filter((_, index) => index % Math.ceil(questions.length / QUESTIONS) === 0);

let seed = 1;
const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
const words = turns.flatMap((turn) => recordOf(turn).content.split(/\s+/));

/** A turn of words drawn from the dialogues: every term's list grows with the lane, and no answer is repeated. */
function filler(number) {
  const turn = turns[number % turns.length];
  const record = recordOf({ ...turn, thread: `${turn.thread}/${Math.floor(number / turns.length)}` });
  return { ...record, content: record.content.replace(/\S+/g, () => words[random(words.length)]) };
}

async function medianMs(items, work) {
  const times = [];
  for (const item of items) {
    const started = performance.now();
    await work(item);
    times.push(performance.now() - started);
  }
  return Number(times.sort((a, b) => a - b)[times.length >> 1].toFixed(2));
}

const rows = [];
const server = await startTestServer();
try {
  const lane = await openLane(server, 'large');
  const turnOf = new Map((await lane.ingestAll(turns.map(recordOf))).map((id, index) => [id, turns[index]]));
  let records = turns.length;
  const more = (count) => Array.from({ length: Math.max(count, 0) }, () => filler(records++));

  for (const size of sizes) {
    await lane.ingestAll(more(size - records));
    await setTimeout(REST_MS);
    for (const { question } of sample.slice(0, 50)) await lane.find(question);

    const shares = [];
    const find = await medianMs(sample, async ({ conversation, question, evidence }) => {
      const found = (await lane.find(question)).map(({ sr_id }) => turnOf.get(sr_id));
      const ids = found.filter((turn) => turn?.conversation === conversation).map(({ id }) => id);
      shares.push(recallOf(evidence, ids));
    });
    const row = { records, 'find ms': find, 'recall@10': percent(shares) };
    rows.push({ ...row, 'write ms': await medianMs(more(WRITES), lane.ingest) });
  }
} finally {
  await server.close();
}
console.table(rows);
