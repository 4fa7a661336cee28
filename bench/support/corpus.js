// Seeded text with the statistics of English: half of it stop words, the rest by Zipf's law, in threads with a topic.
const STOP_WORDS = 'the I to and a of it you that is in for was my with so on have we but this at be are'.split(' ');
const ONSETS = 'b br c ch d dr f fl g gr h j k l m n p pl r s sh st t tr v w'.split(' ');
const VOWELS = 'a e i o u ai oo ea'.split(' ');
const CODAS = 'b ck d g k l m n nd p r rt sk t x'.split(' ');
const ENDINGS = ['', '', '', '', 's', 'ed', 'ing'];
const SPEAKERS = ['planner', 'buyer', 'support', 'pricing', 'stock', 'billing'];
const VOCABULARY = 30_000;
const THREAD_LENGTH = 20;
const TOPIC_WORDS = 8;

/** Numbers from 0 up to 1, the same on every run. */
export function seededRandom(seed = 1) {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

export function createCorpus() {
  const random = seededRandom();
  const any = (items) => items[Math.floor(random() * items.length)];
  const zipf = (items) => items[Math.floor((items.length + 1) ** random()) - 1];
  const syllable = () => any(ONSETS) + any(VOWELS);
  const words = new Set();
  while (words.size < VOCABULARY) words.add((words.size < 500 ? '' : syllable()) + syllable() + any(CODAS));
  const vocabulary = [...words];

  let [written, topic] = [0, []];
  const term = () => (random() < 0.2 ? any(topic) : zipf(vocabulary)) + any(ENDINGS);
  function sentence() {
    const length = 6 + Math.floor(random() * 14);
    const text = Array.from({ length }, () => (random() < 0.5 ? zipf(STOP_WORDS) : term())).join(' ');
    return `${text[0].toUpperCase()}${text.slice(1)}.`;
  }

  return {
    /** The next record, of about 25 words. */
    record() {
      if (written % THREAD_LENGTH === 0) topic = Array.from({ length: TOPIC_WORDS }, () => zipf(vocabulary));
      return {
        content: Array.from({ length: 1 + Math.floor(random() * 3) }, sentence).join(' '),
        thread: `thread-${Math.floor(written++ / THREAD_LENGTH)}`,
        properties: [`speaker:${any(SPEAKERS)}`],
      };
    },

    /** A sentence to plant, a question that it answers, and a phrase of it. Its terms run from common to rare. */
    fact() {
      const ranks = [0, 20, 200, 2000, VOCABULARY];
      const [verb, actor, kind, thing] = ranks.slice(1).map((end, at) => any(vocabulary.slice(ranks[at], end)));
      return {
        sentence: `The ${actor} will ${verb} the ${kind} ${thing} on Monday.`,
        question: `When will the ${actor} ${verb} our ${kind} ${thing}?`,
        phrase: `${kind} ${thing}`,
      };
    },
  };
}
