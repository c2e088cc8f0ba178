import { weeklyDigest } from 'queue-contract';
import { TerminalError } from 'queue-contract/consumer';
import { StoreError } from 'queue-contract/postgres';
import { createConsumerOn } from '../../pkg/esm/internals.js';
import { RETRY_WITHIN_MS } from './provider.mjs';

const STORE_CALLS = `probe claim renew complete retry defer deadLetter note hasEnded beginStep
  finishStep cancelStep`.split(/\s+/);
const STORE_TROUBLES = ['lost request', 'lost reply', 'late request', 'slow reply'];

const STEP_OPTIONS = {
  mail: { ifUncertain: 'review', notPerformed: ({ code }) => code === 'ECONNREFUSED' },
  charge: { ifUncertain: { retryWithinMs: RETRY_WITHIN_MS } },
};

/**
 * One process, with a real consumer in it. Every timer and every answer reaches the consumer through
 * `#wake`, so a paused process gets them late, and a crashed one never.
 */
export class Worker {
  /** Until then it cannot reach the store, although the others can. */
  cutOffUntil = 0;
  #world;
  #onCrash;
  #isAlive = true;
  #pausedUntil = 0;

  constructor(world, onCrash) {
    this.#world = world;
    this.#onCrash = onCrash;
    const { leaseMs, timeoutMs, retry } = world.settings;
    const clock = { ...world.clock, setTimer: (ms, callback) => this.#setTimer(ms, callback) };
    const calls = STORE_CALLS.map((name) => [name, (...given) => this.#callStore(name, given)]);
    const consumer = createConsumerOn(clock, {
      name: 'simulation',
      contract: weeklyDigest,
      store: { '~records': Object.fromEntries(calls) },
      handler: (job, ctx) => this.#handle(job, ctx),
      leaseMs,
      timeoutMs,
      retry,
    });
    void this.#consume(consumer);
  }

  crash() {
    if (!this.#isAlive) return;
    this.#isAlive = false;
    this.#world.count('crashes');
    this.#onCrash();
  }

  pause(ms) {
    this.#world.count('pauses');
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#world.clock.monotonic() + ms);
  }

  #wake(callback) {
    if (!this.#isAlive) return;
    const { clock, chance } = this.#world;
    const waitMs = this.#pausedUntil - clock.monotonic();
    if (waitMs <= 0) return callback();
    // What has piled up in a pause comes in any order.
    clock.setTimer(waitMs + chance.between(0, 3), () => this.#wake(callback));
  }

  #setTimer(ms, callback) {
    let isCancelled = false;
    const cancel = this.#world.clock.setTimer(ms, () =>
      this.#wake(() => isCancelled || callback()),
    );
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  /** Waits for something outside the process, which `start` begins and `answer` ends. */
  #outside(start) {
    if (!this.#isAlive) return new Promise(() => {});
    return new Promise((resolve, reject) =>
      start(({ value, error }) => this.#wake(() => (error ? reject(error) : resolve(value)))),
    );
  }

  async #consume(consumer) {
    const { broker, settings } = this.#world;
    let running = 0;
    let makeRoom;
    for (;;) {
      if (running === settings.concurrency) await new Promise((resolve) => (makeRoom = resolve));
      await consumer.ready();
      const receive = (answer) => broker.receive().then((value) => answer({ value }));
      const received = await this.#outside(receive);
      running++;
      void this.#deliver(consumer, received).then(() => {
        running--;
        makeRoom?.();
      });
    }
  }

  async #deliver(consumer, { message, settle }) {
    const { chance, settings, count, jobs } = this.#world;
    const outcome = await consumer.process(message.body, { messageId: message.id });
    if (outcome.result) jobs.get(message.name).results.push(outcome.result);
    if (chance.happens(settings.lostAcknowledgements)) count('lost acknowledgements');
    else if (this.#isAlive) settle(outcome.delayMs);
  }

  async #handle({ job_id: name }, ctx) {
    const { clock, chance, settings, provider, operator, jobs } = this.#world;
    const job = jobs.get(name);
    const run = ++job.runs;
    if (job.isToBeErased && run === 1) operator.eraseSoon(job);
    if (job.kind === 'terminal') throw new TerminalError('TEMPLATE_GONE');
    if (job.kind === 'killer') this.crash();
    const receipts = [];
    for (const step of job.steps) {
      const call = (key) => this.#outside((answer) => provider.request(name, step, key, answer));
      receipts.push(await ctx.once(step, call, STEP_OPTIONS[step]));
      if (!chance.happens(settings.handlerTrouble)) continue;
      if (chance.happens(0.5))
        throw Object.assign(new Error(`${name} failed.`), { code: `RUN_${run}` });
      const slowMs = chance.between(1, 1.5 * settings.timeoutMs);
      await this.#outside((answer) => clock.setTimer(slowMs, () => answer({})));
    }
    return { name, run, receipts };
  }

  /** Crashes and pauses strike around these calls, where they can do the most harm. */
  #callStore(name, given) {
    const { clock, chance, settings, records, count } = this.#world;
    const { leaseMs } = settings;
    const isCutOff = () => clock.monotonic() < this.cutOffUntil;
    return this.#outside((answer) => {
      const trouble = chance.happens(settings.storeTrouble) && chance.pick(STORE_TROUBLES);
      if (trouble) count(`${trouble}s`.replace('ys', 'ies'));
      const fail = () => {
        const error = new StoreError('The connection failed.', { code: 'ECONNRESET' });
        clock.setTimer(chance.pick([1, leaseMs / 2, 2 * leaseMs]), () => answer({ error }));
      };
      if (trouble === 'lost request' || isCutOff()) return fail();
      if (trouble === 'late request') fail();
      const lateMs = chance.between(1, 3 * leaseMs);
      clock.setTimer(trouble === 'late request' ? lateMs : chance.between(1, 6), async () => {
        const value = await records[name](...given);
        this.#world.witness?.sawCall(name, given, value);
        if (value?.reason === 'LEASE_EXPIRED') count('takeovers');
        if (trouble === 'late request') return;
        if (chance.happens(settings.crashes)) this.crash();
        if (chance.happens(settings.pauses)) this.pause(chance.between(leaseMs / 2, 8 * leaseMs));
        if (trouble === 'lost reply' || isCutOff()) fail();
        else if (trouble === 'slow reply') clock.setTimer(lateMs, () => answer({ value }));
        else answer({ value });
      });
    });
  }
}
