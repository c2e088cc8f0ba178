// Confirmed actions. Each runs apart from the request that began it, so no page waits for a long one.
import { withDeadline } from '../../deadline.js';
/** Most actions end within this, and need no page of progress. */
const SHORT_WAIT_MS = 1000;
const MOST_ENDED_KEPT = 50;
export class Tasks {
    #byId = new Map();
    /** The id comes from the confirmation's form, so a form that is sent twice acts once. */
    async start(id, { run, ...plan }) {
        if (!this.#byId.has(id)) {
            const task = {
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
    async stop(id) {
        this.find(id)?.stop.abort();
        await this.#waitBriefly(id);
    }
    find(id) {
        return this.#byId.get(id)?.task;
    }
    running() {
        return this.#all().filter(({ end }) => !end);
    }
    async close() {
        for (const task of this.running())
            task.stop.abort();
        await Promise.all(Array.from(this.#byId.values(), ({ ended }) => ended));
    }
    #all() {
        return Array.from(this.#byId.values(), ({ task }) => task);
    }
    async #waitBriefly(id) {
        await withDeadline(this.#byId.get(id)?.ended, SHORT_WAIT_MS, () => undefined).catch(() => { });
    }
    async #carryOut(task, run) {
        try {
            task.end = { report: await run(task) };
        }
        catch (error) {
            task.end = { failure: String(Object(error).message ?? error) };
        }
        const ended = this.#all().filter((other) => other.end && other !== task);
        for (const { id } of ended.slice(0, -MOST_ENDED_KEPT))
            this.#byId.delete(id);
    }
}
