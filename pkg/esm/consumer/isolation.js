/**
 * Lets a job that may be killing its workers run with no other beside it. Turns are first come
 * first served, so neither it nor its neighbours starve.
 */
export class Isolation {
    #waiting = [];
    #running = 0;
    #isRunningAlone = false;
    /** Whether a job that starts now would have to wait. */
    get isHeld() {
        return this.#isRunningAlone || this.#waiting.length > 0;
    }
    async run(isAlone, task) {
        if (this.#waiting.length === 0 && this.#hasRoom(isAlone))
            this.#admit(isAlone);
        else
            await new Promise((start) => this.#waiting.push({ isAlone, start }));
        try {
            return await task();
        }
        finally {
            this.#running--;
            this.#isRunningAlone = false;
            this.#startWaiting();
        }
    }
    #hasRoom(isAlone) {
        return isAlone ? this.#running === 0 : !this.#isRunningAlone;
    }
    #admit(isAlone) {
        this.#running++;
        this.#isRunningAlone = isAlone;
    }
    #startWaiting() {
        for (let [next] = this.#waiting; next && this.#hasRoom(next.isAlone); [next] = this.#waiting) {
            this.#waiting.shift();
            this.#admit(next.isAlone);
            next.start();
        }
    }
}
