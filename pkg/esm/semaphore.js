/** Lets a number of tasks run at once. The others wait, first come first served. */
export class Semaphore {
    #waiting = new Set();
    #free;
    constructor(slots) {
        this.#free = slots;
    }
    /** A task that has a free slot starts at once. One still waiting when `signal` aborts rejects. */
    async run(task, signal) {
        if (this.#free > 0)
            this.#free--;
        else
            await this.#turn(signal);
        try {
            return await task();
        }
        finally {
            const [next] = this.#waiting;
            if (next)
                next();
            else
                this.#free++;
        }
    }
    #turn(signal) {
        signal?.throwIfAborted();
        return new Promise((resolve, reject) => {
            const leave = () => {
                this.#waiting.delete(leave);
                signal?.removeEventListener('abort', leave);
                if (signal?.aborted)
                    reject(signal.reason);
                else
                    resolve();
            };
            this.#waiting.add(leave);
            signal?.addEventListener('abort', leave);
        });
    }
}
