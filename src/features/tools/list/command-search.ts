import { LRUCache } from 'lru-cache';
import { idfOf, termScore, termsOf } from '../../../core/text/index.js';
import type { CommandDefinition } from '../registry/unit-source.js';
import { actionOf, intentOf, type Action } from './action-words.js';

/** How much one occurrence of a term counts, by where it stands. The title is the summary's first sentence. */
const WEIGHTS = { title: 1, name: 1, unit: 0.5, rest: 0.3 };
/** A common verb counts mostly through its action, so "remove" finds "delete" too. */
const VERB_SHARE = 0.25;
/** Words that only start alike, such as "react" and "reaction", count for a part. */
const PREFIX = { length: 5, share: 0.4 };
/** The score grows by these shares for the right action, the right effect, and a command that says nothing else. */
const BONUS = { action: 0.3, effect: 0.25, coverage: 0.8 };

interface Entry {
  readonly command: CommandDefinition;
  readonly frequencies: ReadonlyMap<string, number>;
  readonly length: number;
  readonly actions: ReadonlySet<Action | undefined>;
  /** The distinct terms of the name and the title, without the common verbs. */
  readonly subjects: readonly string[];
}

/** Commands are immutable, so this cache needs no invalidation. */
const entries = new WeakMap<CommandDefinition, Entry>();

/** Returns the commands that share a word with the question, best first, by BM25. */
export function rankCommands(commands: readonly CommandDefinition[], question: string): CommandDefinition[] {
  const indexed = commands.map(entryOf);
  const averageLength = indexed.reduce((sum, { length }) => sum + length, 0) / indexed.length;
  const words = [...new Set(wordsOf(question))];
  const { actions, reads } = intentOf(question, words);
  const prefixes = new Set(words.map(prefixOf));
  const terms = [...words, ...words.filter((word) => !actionOf(word)).map(prefixOf)].map((term, index) => {
    const holders = indexed.filter(({ frequencies }) => frequencies.has(term)).length;
    const share = index >= words.length ? PREFIX.share : actionOf(term) ? VERB_SHARE : 1;
    return { term, idf: share * idfOf(indexed.length, holders) };
  });

  const scoreOf = ({ command, frequencies, length, actions: own, subjects }: Entry) => {
    const text = terms.reduce(
      (sum, { term, idf }) => sum + termScore(idf, frequencies.get(term) ?? 0, length / averageLength),
      0,
    );
    if (text === 0) return 0;
    const coverage = subjects.filter((term) => prefixes.has(prefixOf(term))).length / (subjects.length || 1);
    const [hasAction, hasEffect] = [actions.some((action) => own.has(action)), reads === (command.effect === 'read')];
    return text * (1 + BONUS.action * Number(hasAction) + BONUS.effect * Number(hasEffect) + BONUS.coverage * coverage);
  };
  return indexed
    .map((entry) => ({ command: entry.command, score: scoreOf(entry) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ command }) => command);
}

function entryOf(command: CommandDefinition): Entry {
  const known = entries.get(command);
  if (known) return known;
  const [sentence = '', ...more] = command.summary.split(/(?<=[.!?])\s/);
  const [name, title] = [wordsOf(command.name), wordsOf(sentence)];
  const places = { name, title, unit: wordsOf(command.unit), rest: wordsOf([...more, command.description].join(' ')) };
  const frequencies = new Map<string, number>();
  for (const [place, weight] of Object.entries(WEIGHTS)) {
    for (const term of new Set(places[place as keyof typeof WEIGHTS])) {
      for (const key of [term, prefixOf(term)]) frequencies.set(key, (frequencies.get(key) ?? 0) + weight);
    }
  }
  const own = [...new Set([...name, ...title])];
  const subjects = own.filter((term) => !actionOf(term));
  const entry = { command, frequencies, length: own.length + 1, actions: new Set(own.map(actionOf)), subjects };
  entries.set(command, entry);
  return entry;
}

/** A large API repeats a few thousand words, so each is stemmed once. */
const stems = new LRUCache<string, string[]>({
  max: 20_000,
  // A stop word would be kept if it stood alone.
  memoMethod: (word) => termsOf(`x ${word}`).slice(1),
});

/** Names such as `GetCustomers` and `list_for_repo` are split into words. */
function wordsOf(text: string): string[] {
  const words = text.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4').split(/[\s_]+/);
  return words.flatMap((word) => stems.get(word) ?? stems.memo(word));
}

function prefixOf(term: string): string {
  return `${term.slice(0, PREFIX.length)}…`;
}
