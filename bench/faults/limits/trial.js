import assert from 'node:assert/strict';
import { cpuSeconds } from '../../support/process-use.js';
import { rest } from '../inputs/wire.js';

/** A refusal is quick if it costs the server little. Time on the clock has more slack, as the machine may be busy. */
const QUICK = { cpuSeconds: 1, ms: 30_000 };

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const brief = (reply) => JSON.stringify(reply).slice(0, 500);

export function assertHas(reply, expected) {
  const found = Object.fromEntries(Object.keys(expected).map((field) => [field, reply[field]]));
  assert.deepEqual(found, expected, `Expected ${brief(expected)}, and got ${brief(reply)}`);
}

/** What a case tries one limit with. It has a principal of its own. */
export class Trial {
  slowestServedMs = 0;
  slowestRefusalMs = 0;
  costliestRefusalMs = 0;

  constructor(stage, key, name, limits) {
    Object.assign(this, {
      stage,
      key,
      limits,
      limit: limits[name],
      named: { limit: limits[name], setting: `limits.${name}` },
    });
  }

  toString() {
    const measured = {
      'served within': this.slowestServedMs,
      'refused within': this.slowestRefusalMs,
      'CPU for a refusal': this.costliestRefusalMs,
    };
    const figures = Object.entries(measured).flatMap(([name, ms]) => (ms > 0 ? `${name} ${Math.round(ms)} ms` : []));
    return [`at ${this.limit}`, ...figures].join(', ');
  }

  rest(line, body) {
    return rest(this.key, line, body);
  }

  /** Sends them all at once, and gives their replies. */
  async serves(...requests) {
    const answers = await Promise.all(requests.map(this.stage.send));
    for (const { reply } of answers) assertHas(reply, { ok: true });
    this.slowestServedMs = Math.max(this.slowestServedMs, ...answers.map(({ ms }) => ms));
    return answers.map(({ reply }) => reply);
  }

  /** Sends them all at once. `reaching` is the seconds that it may take to read or run one as far as the limit. */
  async refuses(requests, expected = { error: 'too_large', ...this.named }, { reaching = 0 } = {}) {
    const state = async () => ({ tables: await this.stage.probe('tables'), files: this.stage.dataFiles() });
    const before = await state();
    const cpuBefore = cpuSeconds(this.stage.server.pid);
    const answers = await Promise.all([requests].flat().map(this.stage.send));
    const cpuEach = (cpuSeconds(this.stage.server.pid) - cpuBefore) / answers.length;
    assert.ok(cpuEach < reaching + QUICK.cpuSeconds, `A refusal cost ${cpuEach} s of CPU: ${brief(answers[0].reply)}`);
    this.costliestRefusalMs = Math.max(this.costliestRefusalMs, cpuEach * 1000);
    for (const { reply, ms } of answers) {
      assertHas(reply, expected);
      assert.ok(
        ms < reaching * 1000 * answers.length + QUICK.ms,
        `The refusal took ${Math.round(ms)} ms: ${brief(reply)}`,
      );
      this.slowestRefusalMs = Math.max(this.slowestRefusalMs, ms);
    }
    assert.deepEqual(await state(), before, 'A refused call changed something.');
  }
}
