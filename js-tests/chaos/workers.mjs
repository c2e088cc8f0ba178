import { fork } from 'node:child_process';
import { once } from 'node:events';
import { COULD_NOT_START, WORKERS } from './settings.mjs';

const PROGRAM = new URL('worker-process.mjs', import.meta.url);

/** Worker processes, each replaced as soon as it dies. `addresses` go to worker-process.mjs. */
export class Workers {
  counts = { killed: 0, crashed: 0 };
  #addresses;
  #children = [];
  #up = new WeakSet();
  /** By job, the workers in which it waits. Any other job is released as soon as it arrives. */
  #held = new Map();
  #isAtWork = false;

  constructor(addresses) {
    this.#addresses = addresses;
    // A frozen worker would not notice that its parent has gone.
    process.on('exit', this.#killAll);
  }

  get alive() {
    return this.#children.filter((child) => child.exitCode === null && !child.signalCode);
  }

  get areUp() {
    return this.alive.filter((child) => this.#up.has(child) && !child.killed).length === WORKERS;
  }

  /** The one that scenes do not kill, so that it lives long enough to show a leak. */
  get veteran() {
    return this.#children[0];
  }

  start() {
    this.#isAtWork = true;
    for (let slot = 0; slot < WORKERS; slot++) this.#launch(slot);
  }

  /** `holders` fills as the job arrives at the place where it waits. */
  hold(jobId) {
    const holders = [];
    this.#held.set(jobId, holders);
    const release = () => {
      this.#held.delete(jobId);
      for (const child of holders) tell(child, { release: jobId });
    };
    return { holders, release };
  }

  /** Returns the function that thaws it. */
  freeze(child) {
    process.kill(child.pid, 'SIGSTOP');
    return () => void (this.alive.includes(child) && process.kill(child.pid, 'SIGCONT'));
  }

  /** Undefined if it dies first. A frozen worker answers when it thaws. */
  ask(child, question) {
    return new Promise((resolve) => {
      const end = (answer) => {
        child.off('message', hear).off('exit', giveUp);
        resolve(answer);
      };
      const hear = (message) => message.question === question && end(message.answer);
      const giveUp = () => end(undefined);
      child.on('message', hear).on('exit', giveUp);
      tell(child, { question });
    });
  }

  /** The ids of the jobs whose mail some worker is still sending. */
  async sending() {
    const working = this.alive.filter((child) => this.#up.has(child));
    return (await Promise.all(working.map((child) => this.ask(child, 'sending')))).flat();
  }

  /** Asks each to finish its jobs and leave. */
  dismiss() {
    this.#isAtWork = false;
    for (const child of this.alive) if (child.connected) child.disconnect();
  }

  async destroy() {
    const exits = this.alive.map((child) => once(child, 'exit'));
    this.#killAll();
    process.off('exit', this.#killAll);
    await Promise.all(exits);
  }

  #killAll = () => {
    this.#isAtWork = false;
    for (const child of this.alive) child.kill('SIGKILL');
  };

  #launch(slot) {
    const execArgv = ['--no-warnings', '--expose-gc'];
    const child = fork(PROGRAM, [JSON.stringify({ ...this.#addresses, slot })], { execArgv });
    this.#children[slot] = child;
    child.on('message', ({ isUp, arrived }) => {
      if (isUp) this.#up.add(child);
      if (this.#held.has(arrived)) this.#held.get(arrived).push(child);
      else if (arrived) tell(child, { release: arrived });
    });
    child.on('exit', (code, signal) => {
      if (signal === 'SIGKILL') this.counts.killed += Number(this.#isAtWork);
      else if (code !== 0 && code !== COULD_NOT_START) {
        this.counts.crashed++;
        // Node prints nothing for a signal, or for a top-level await that can never end (13).
        console.error(`A worker ended with ${signal ?? `exit code ${code}`}.`);
      }
      if (this.#isAtWork) this.#launch(slot);
    });
  }
}

/** A worker may have died a moment ago, and then needs no message. */
const tell = (child, message) => child.send(message, () => {});
