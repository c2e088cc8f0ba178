// Confirmed actions, which run as background tasks so that no page has to wait for a long action.
import { withDeadline } from '../../deadline.js';
import type { Content } from '../markup.js';

export interface Plan {
  /** The title is shown to every operator and kept in memory, so it must not name a subject. */
  readonly title: string;
  readonly actor: string;
  /** The number of items that the operator confirmed. */
  readonly total: number;
  /** The address of the page to return to, without any subject. */
  readonly back: string;
  /** The action that usually follows. */
  readonly next?: { readonly label: string; readonly address: string } | undefined;
  /** Carries out the action, and resolves to the report to show. */
  run(task: Task): Promise<Content>;
}

export interface Task extends Omit<Plan, 'run'> {
  readonly id: string;
  readonly startedAt: Date;
  readonly stop: AbortController;
  done: number;
  /** Set by an action that obeyed `stop` in the middle of a batch. */
  isCutShort?: boolean;
  end?: { readonly report: Content } | { readonly failure: string };
}

/** A request waits this long for its action. Most actions end by then, and need no progress page. */
const SHORT_WAIT_MS = 1000;
const MOST_ENDED_KEPT = 50;

export class Tasks {
  readonly #byId = new Map<string, { task: Task; ended: Promise<void> }>();

  /** The id comes from the confirmation's form, so a form that is sent twice acts once. */
  async start(id: string, { run, ...plan }: Plan): Promise<void> {
    if (!this.#byId.has(id)) {
      const task: Task = {
        ...plan,
        id,
        startedAt: new Date(),
        stop: new AbortController(),
        done: 0,
      };
      this.#byId.set(id, { task, ended: this.#carryOut(task, run) });
    }
    await this.#waitBriefly(id);
  }

  async stop(id: string): Promise<void> {
    this.find(id)?.stop.abort();
    await this.#waitBriefly(id);
  }

  find(id: string): Task | undefined {
    return this.#byId.get(id)?.task;
  }

  running(): Task[] {
    return this.#all().filter(({ end }) => !end);
  }

  async close(): Promise<void> {
    for (const task of this.running()) task.stop.abort();
    await Promise.all(Array.from(this.#byId.values(), ({ ended }) => ended));
  }

  #all(): Task[] {
    return Array.from(this.#byId.values(), ({ task }) => task);
  }

  async #waitBriefly(id: string): Promise<void> {
    await withDeadline(this.#byId.get(id)?.ended, SHORT_WAIT_MS, () => undefined).catch(() => {});
  }

  async #carryOut(task: Task, run: Plan['run']): Promise<void> {
    try {
      task.end = { report: await run(task) };
    } catch (error) {
      task.end = { failure: String(Object(error).message ?? error) };
    }
    const ended = this.#all().filter((other) => other.end && other !== task);
    for (const { id } of ended.slice(0, -MOST_ENDED_KEPT)) this.#byId.delete(id);
  }
}
