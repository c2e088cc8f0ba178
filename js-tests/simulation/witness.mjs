// Holds each sentence of a job's verdict against what its workers, the provider and the operator did.
import { verdictOf } from '../../pkg/esm/internals.js';

const ENDS_OF_AN_ATTEMPT = ['complete', 'retry', 'defer', 'deadLetter'];
const errorText = ({ name, code }) => [name, code].filter(Boolean).join(' ');
/** A verdict gives whole seconds. */
const isAbout = (text, time) => Math.abs(Date.parse(text) - time) < 1_000;

/** One job's past, from the calls that have taken effect. It reads none of the store's records. */
class Past {
  deeds = [];

  last(...types) {
    return this.deeds.findLast(({ type }) => types.includes(type));
  }

  /** The last thing that has moved the job. */
  get move() {
    return this.last('claim', 'redrive', 'erase', ...ENDS_OF_AN_ATTEMPT);
  }

  get leaseEnd() {
    const { at, leaseMs } = this.last('claim', 'renew');
    return at + leaseMs;
  }

  isUncertain(name) {
    return this.deeds.findLast(({ step }) => step === name)?.type === 'beginStep';
  }
}

/** Every sentence that a verdict may say here, and when it is true. */
const SENTENCES = [
  [/^Erased\.$|^Its subject's data was removed/, ({ past }) => past.last('erase')],
  [/^Completed\.$/, ({ past }) => past.move.type === 'complete'],
  [
    /^These steps took effect: (.*)\.$/,
    ({ job, receipts }, names) =>
      names.split(', ').sort().join() === job.steps.join() && job.steps.every(receipts),
  ],
  [/^If nothing arrived, ask the provider\.$|^Fix the cause, then redrive\.$/, () => true],
  [/^Dead-lettered as (\w+)\.$/, ({ past }, reason) => past.move.reason === reason],
  [/^The message does not match|^The same bytes/, ({ job }) => job.kind === 'invalid'],
  [/^It failed in a way for which retrying/, ({ job }) => job.kind === 'terminal'],
  [/^The job failed until it ran out/, ({ past }) => past.move.reason === 'RETRIES_EXHAUSTED'],
  [/^A step was begun, and its call ended without/, ({ past }) => past.last('beginStep')],
  [/^It ended with (.*)\.$/, ({ past }, error) => past.move.error === error],
  [
    /^Its last attempt ended without a word/,
    ({ past }) => {
      const claims = past.deeds.filter(({ type }) => type === 'claim');
      return claims.at(-1).isTakeover && past.move.error === undefined;
    },
  ],
  [
    /^Nobody knows whether these steps took effect: (.*)\.$/,
    ({ job, past }, names) => names === job.steps.filter((it) => past.isUncertain(it)).join(', '),
  ],
  [/^Ask the provider, resolve/, ({ job, past }) => job.steps.some((it) => past.isUncertain(it))],
  [/^That has been resolved/, ({ job, past }) => !job.steps.some((it) => past.isUncertain(it))],
  [
    /^Redriven\.$|^No worker has claimed or refused it since|^It was reopened by a redrive/,
    ({ past }) => past.move.type === 'redrive',
  ],
  [/^Running\.$/, ({ past, now }) => past.move.type === 'claim' && past.leaseEnd > now],
  [
    /^Attempt (\d+) has begun, and its lease lasts until (.* UTC)/,
    ({ past }, attempt, end) => past.move.attempt === +attempt && isAbout(end, past.leaseEnd),
  ],
  [
    /^Interrupted\.$|^Overdue\.$|^No delivery has taken it over since\.$/,
    ({ past, now }) => past.move.type === 'claim' && past.leaseEnd <= now,
  ],
  [
    /^The lease of attempt (\d+) ended at (.* UTC)/,
    ({ past }, attempt, end) => past.move.attempt === +attempt && isAbout(end, past.leaseEnd),
  ],
  [
    /^Attempt (\d+) failed with (.*)\.$/,
    ({ past }, attempt, error) => {
      const last = past.last('retry', 'redrive');
      return last.attempt === +attempt && last.error === error;
    },
  ],
  [
    /^Waiting after (\d+) attempts?\.$/,
    ({ past: { move, deeds } }, count) => {
      const { attempt } = deeds.findLast(({ type }) => type === 'claim');
      return { retry: attempt, defer: attempt - 1 }[move.type] === +count;
    },
  ],
  [
    /^It was put off as (\w+), after (.*), which cost no attempt\.$/,
    ({ past: { move } }, reason, error) => move.reason === reason && move.error === error,
  ],
  [
    /^It is due at (.* UTC)|^It has been due since (.* UTC) .*, and no worker has claimed it\.$/,
    ({ past: { move }, now }, future, past) =>
      isAbout(future ?? past, move.at + move.delayMs) && move.at + move.delayMs > now === !!future,
  ],
];

export class Witness {
  /** The patterns of the sentences that have been said. */
  heard = new Set();
  faults = [];
  #world;
  #pasts = new Map();
  #names = new Map();

  constructor(world) {
    this.#world = world;
  }

  /** A worker's call has reached the store, and `answer` is on its way back. */
  sawCall(type, [command, call], answer) {
    const { message, lease = command } = command ?? {};
    if (message) this.#names.set(message.key, message.identifiers.job_id);
    const name = this.#names.get(message?.key ?? lease?.key);
    const hasEffect = {
      claim: answer?.found === 'claimed',
      beginStep: answer?.found === 'go',
      finishStep: true,
      cancelStep:
        this.#pastOf(name).deeds.findLast(({ step }) => step === call?.step)?.id === call?.id,
      deadLetter: answer !== undefined && (command.lease !== undefined || answer.isNew),
      note: false,
      probe: false,
      hasEnded: false,
    }[type];
    if (!(hasEffect ?? answer === true)) return;
    const { reason, delayMs, error } = command;
    this.saw(name, {
      ...{ type, reason, delayMs, error: error && errorText(error), leaseMs: lease.leaseMs },
      ...{ attempt: answer?.attempt ?? command.attempt, step: call?.step, id: call?.id },
      isTakeover: answer?.reason === 'LEASE_EXPIRED',
    });
  }

  /** Looks at the job at once, and again when a lease may have ended. */
  saw(name, deed) {
    const { clock, settings } = this.#world;
    this.#pastOf(name).deeds.push({ ...deed, at: clock.now() });
    for (const ms of [0, settings.leaseMs + 1]) clock.setTimer(ms, () => void this.#look(name));
  }

  #pastOf(name) {
    return this.#pasts.get(name) ?? this.#pasts.set(name, new Past()).get(name);
  }

  async #look(name) {
    const { clock, store, jobs, provider } = this.#world;
    const history = await store.history({ consumer: 'simulation', key: [name, name] });
    if (!history) return;
    const now = clock.now();
    const { headline, sentences } = verdictOf(history, now);
    const receipts = (step) => provider.receiptsFor(name, step).length > 0;
    const truth = { job: jobs.get(name), past: this.#pastOf(name), receipts, now };
    for (const text of [headline, ...sentences.map((sentence) => sentence.text)]) {
      const [pattern, isTrue] = SENTENCES.find(([one]) => one.test(text)) ?? [];
      this.heard.add(pattern);
      if (!isTrue?.(truth, ...pattern.exec(text).slice(1))) {
        this.faults.push({ job: name, fault: `untrue: ${text}`, deeds: [...truth.past.deeds] });
      }
    }
  }

  static unheardBy(witnesses) {
    const patterns = SENTENCES.map(([pattern]) => pattern);
    return patterns.filter((pattern) => !witnesses.some(({ heard }) => heard.has(pattern)));
  }
}
