import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { chanceOf } from './chance.js';
import { ERRANDS } from './errands.js';

const AGENTS = 8;
const RETRY_MS = 100;
/** Longer than a call may wait for the database, which is 30 seconds. */
const HANG_MS = 45_000;
const PATIENCE_MS = 120_000;

class Abandoned extends Error {}

/**
 * Agents that run errands, and note what they were told. Half of the writes have an idempotency key, and are retried
 * until they are acknowledged. The others are sent once, and stay in doubt if they fail.
 */
export class Load {
  acknowledged = [];
  doubtful = [];
  /** How often calls failed, by error code. */
  failures = {};
  counts = { calls: 0, retried: 0, replayed: 0, slowestMs: 0 };

  #options;
  #server;
  #agents;
  #fault;
  #stopping = false;
  #nextSlot = 0;
  #underWay = 0;
  #serials = {};
  #finished = {};

  /** `tolerated` are the error codes that the fault explains. `no_reply` stands for a broken connection. */
  constructor(
    server,
    { seed, tolerated = [], callsASecond = Infinity, errands = Object.keys(ERRANDS), largeShare = 0.3 },
  ) {
    this.#options = { tolerated, callsASecond, errands, largeShare };
    this.#server = server;
    this.#agents = Array.from({ length: AGENTS }, (_, agent) =>
      this.#work(chanceOf(`${seed} ${agent}`)).catch((error) => (this.#fault ??= error)),
    );
  }

  /** With no server, new calls wait for one. */
  sendTo(server) {
    this.#server = server;
  }

  /** Waits for the calls under way. `sendTo` resumes. */
  pause() {
    this.sendTo(undefined);
    return this.until('the calls under way', () => this.#underWay === 0);
  }

  async until(what, condition) {
    for (const deadline = performance.now() + PATIENCE_MS; !condition(); await sleep(20)) {
      this.assertWell();
      assert(performance.now() < deadline, `Waited in vain for ${what}. Failures: ${JSON.stringify(this.failures)}`);
    }
  }

  /** Waits until an errand of each kind has begun from now on, and has gone through. */
  untilAllWorks() {
    const begun = { ...this.#serials };
    const works = (name) => this.#finished[name] > (begun[name] ?? 0);
    return this.until('each kind of call to succeed', () => this.#options.errands.every(works));
  }

  assertWell() {
    if (this.#fault) throw this.#fault;
  }

  /** Lets the errands under way come to their end. */
  async finish() {
    let ended = false;
    this.#stopping = true;
    void Promise.all(this.#agents).then(() => (ended = true));
    await this.until('the last retries', () => ended);
    this.assertWell();
  }

  abort() {
    this.#fault ??= new Error('The load was aborted.');
  }

  async #work(chance) {
    while (!this.#stopping) {
      const name = chance.oneOf(this.#options.errands);
      const serial = (this.#serials[name] = (this.#serials[name] ?? 0) + 1);
      const read = async (request) => this.#unlessFailed(await this.#send(request));
      const write = (fact, request) =>
        chance.happens(0.5) ? this.#writeOnce(fact, request) : this.#writeWithKey(fact, request, chance.happens(0.2));
      try {
        await ERRANDS[name]({ read, write, serial, large: chance.happens(this.#options.largeShare) });
        this.#finished[name] = Math.max(this.#finished[name] ?? 0, serial);
      } catch (error) {
        if (!(error instanceof Abandoned)) throw error;
      }
    }
  }

  async #writeOnce(fact, request) {
    const reply = await this.#send(request);
    (reply.ok ? this.acknowledged : this.doubtful).push(fact);
    return this.#unlessFailed(reply);
  }

  async #writeWithKey(fact, request, replay) {
    const key = randomUUID();
    const insist = async () => {
      let reply = await this.#send(request, key);
      if (!reply.ok) this.counts.retried++;
      while (!reply.ok) reply = await this.#send(request, key);
      return reply;
    };
    const reply = await insist();
    this.acknowledged.push(fact);
    if (replay) {
      assert.deepEqual(await insist(), reply, `A replay of "${fact}" got another reply.`);
      this.counts.replayed++;
    }
    return reply;
  }

  #unlessFailed(reply) {
    if (!reply.ok) throw new Abandoned();
    return reply;
  }

  async #send(request, key) {
    this.#nextSlot = Math.max(this.#nextSlot + 1000 / this.#options.callsASecond, performance.now());
    await sleep(this.#nextSlot - performance.now());
    while (!this.#server && !this.#fault) await sleep(20);
    this.assertWell();

    const [server, began] = [this.#server, performance.now()];
    const hang = setTimeout(() => (this.#fault ??= new Error(`A call hung for ${HANG_MS} ms.`)), HANG_MS);
    this.#underWay++;
    const reply = await request(server, key).catch((error) => ({
      error: 'no_reply',
      cause: String(error.cause ?? error),
    }));
    this.#underWay--;
    clearTimeout(hang);
    this.counts.calls++;
    this.counts.slowestMs = Math.max(this.counts.slowestMs, Math.round(performance.now() - began));
    if (reply.ok) return reply;

    if (!this.#options.tolerated.includes(reply.error)) {
      const logged = server
        .log()
        .split('\n')
        .filter((line) => line.includes(reply.trace_id ?? ''));
      throw new Error(`A call answered ${JSON.stringify(reply)}. The log has:\n${logged.slice(-10).join('\n')}`);
    }
    this.failures[reply.error] = (this.failures[reply.error] ?? 0) + 1;
    await sleep(RETRY_MS);
    return reply;
  }
}
