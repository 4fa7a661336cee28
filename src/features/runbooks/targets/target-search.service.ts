import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Session } from '../../../core/database/index.js';
import { idfOf, termScore, termsOf } from '../../../core/text/index.js';
import type { RunbookContent } from '../documents/runbook.entity.js';

/** A word of the topic says more about a procedure than one of its text. */
const TOPIC_WEIGHT = 3;
const MAX_CACHED_TERMS = 1_000_000;

export interface Listed {
  readonly id: string;
  readonly name: string;
  readonly recipe_uuid: string;
}

interface Terms {
  readonly counts: Map<string, number>;
  readonly length: number;
}

/** A text that one or more targets use. `key` changes with its content. */
interface Source {
  readonly id: string;
  readonly key: string;
}

const SOURCES = `
  SELECT id::text, digest AS key FROM recipes WHERE id = ANY($1)
  UNION ALL SELECT target_id, revision FROM runbooks WHERE target_id = ANY($2) AND content IS NOT NULL`;
const CONTENTS = `
  SELECT id::text, digest AS key, spec AS content FROM recipes WHERE digest = ANY($1)
  UNION ALL SELECT target_id, revision, content FROM runbooks WHERE revision = ANY($1)`;

/** Ranks targets with BM25. Only the given targets' texts count, so the order tells nothing about hidden ones. */
@Injectable()
export class TargetSearch {
  private readonly cache = new LRUCache<string, Terms>({
    maxSize: MAX_CACHED_TERMS,
    sizeCalculation: ({ counts }) => counts.size + 1,
  });

  /** Leaves out the targets that match no word. Those with the same score keep their order. */
  async rank(db: Session, targets: readonly Listed[], query: string): Promise<Listed[]> {
    const recipes = [...new Set(targets.map(({ recipe_uuid }) => recipe_uuid))];
    const texts = await this.termsById(db, await db.query<Source>(SOURCES, [recipes, targets.map(({ id }) => id)]));
    const all = [...texts.values()];
    const averageLength = all.reduce((sum, { length }) => sum + length, 0) / all.length;
    const scores = new Map([...texts.keys()].map((id) => [id, 0]));
    for (const term of new Set(termsOf(query))) {
      const matches = [...texts].filter(([, { counts }]) => counts.has(term));
      const idf = idfOf(all.length, matches.length);
      for (const [id, { counts, length }] of matches)
        scores.set(id, (scores.get(id) ?? 0) + termScore(idf, counts.get(term) ?? 0, length / averageLength));
    }
    const scoreOf = ({ id, recipe_uuid }: Listed) => scores.get(id) ?? scores.get(recipe_uuid) ?? 0;
    return targets.filter((target) => scoreOf(target) > 0).sort((a, b) => scoreOf(b) - scoreOf(a));
  }

  private async termsById(db: Session, sources: Source[]): Promise<Map<string, Terms>> {
    const byKey = new Map(sources.map(({ key }) => [key, this.cache.get(key)]));
    const missing = [...byKey].flatMap(([key, terms]) => (terms ? [] : key));
    const rows = missing.length > 0 ? await db.query<Source & { content: RunbookContent }>(CONTENTS, [missing]) : [];
    for (const { key, content } of rows) {
      const terms = termsIn(content);
      byKey.set(key, terms);
      this.cache.set(key, terms);
      await setImmediate();
    }
    return new Map(sources.map(({ id, key }) => [id, byKey.get(key) ?? { counts: new Map(), length: 0 }]));
  }
}

function termsIn({ topic, description, checklist }: RunbookContent): Terms {
  const texts = [...Array<string>(TOPIC_WEIGHT).fill(topic), description, ...checklist.map(({ text }) => text)];
  const terms = termsOf(texts.join('\n'));
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return { counts, length: terms.length };
}
