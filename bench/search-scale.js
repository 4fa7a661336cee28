// Measures how `find`, a single write and recall change as one lane grows, over MCP.
import { loadavg } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { startTestServer } from 'purser/testing';
import { seededRandom } from './support/corpus.js';
import { openLane, percent, readDialogues, recallOf, recordOf } from './support/dialogues.js';
import { inTurns, median, millisecondsOf } from './support/measure.js';

const QUESTIONS = 200;
const WRITES = 200;
const WARM_UPS = 50;
const REST_MS = 4000;

const [folder, ...given] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node bench/search-scale.js <folder with turns.jsonl and questions.jsonl> [size...]');
  process.exit(2);
}
const sizes = given.length > 0 ? given.map(Number) : [10_000, 100_000];
const { turns, questions } = readDialogues(folder);
const sample = questions.filter((_, index) => index % Math.ceil(questions.length / QUESTIONS) === 0);

const random = seededRandom();
const words = turns.flatMap((turn) => recordOf(turn).content.split(/\s+/));

/** A turn of words drawn from the dialogues: every term's list grows with the lane, and no answer is repeated. */
function filler(number) {
  const turn = turns[number % turns.length];
  const record = recordOf({ ...turn, thread: `${turn.thread}/${Math.floor(number / turns.length)}` });
  return { ...record, content: record.content.replace(/\S+/g, () => words[Math.floor(random() * words.length)]) };
}

/** A server of its own, with one lane of this many records. */
async function fill(server, size) {
  const lane = await openLane(server, 'large');
  const turnOf = new Map((await lane.ingestAll(turns.map(recordOf))).map((id, index) => [id, turns[index]]));
  const records = Math.max(size, turns.length);
  await lane.ingestAll(Array.from({ length: records - turns.length }, (_, index) => filler(turns.length + index)));
  return { records, lane, turnOf, shares: [] };
}

/** The median time at each size. */
async function mediansMs(subjects, items, work) {
  const timeOf = (subject, round) => millisecondsOf(() => work(subject, items[round]));
  return (await inTurns(subjects, items.length, timeOf)).map(median);
}

async function ask({ lane, turnOf, shares }, { conversation, question, evidence }) {
  const found = (await lane.find(question)).map(({ sr_id }) => turnOf.get(sr_id));
  const ids = found.filter((turn) => turn?.conversation === conversation).map(({ id }) => id);
  shares.push(recallOf(evidence, ids));
}

const rounded = (number) => Number(number.toFixed(2));
const servers = [];
try {
  const subjects = [];
  for (const size of sizes) {
    servers.push(await startTestServer());
    subjects.push(await fill(servers.at(-1), size));
  }
  await setTimeout(REST_MS);
  await mediansMs(subjects, sample.slice(0, WARM_UPS), ({ lane }, { question }) => lane.find(question));

  const finds = await mediansMs(subjects, sample, ask);
  const additions = Array.from({ length: WRITES }, (_, index) => filler(Math.max(...sizes) + index));
  const writes = await mediansMs(subjects, additions, ({ lane }, record) => lane.ingest(record));

  console.table(
    subjects.map(({ records, shares }, at) => ({
      records,
      'find ms': rounded(finds[at]),
      'find ratio': rounded(finds[at] / finds[0]),
      'write ms': rounded(writes[at]),
      'write ratio': rounded(writes[at] / writes[0]),
      'recall@10': percent(shares),
    })),
  );
  console.log(`${sample.length} questions, ${WRITES} writes, load average ${loadavg()[0].toFixed(1)}`);
} finally {
  for (const server of servers) await server.close();
}
