/** How long a rate limit holds one consumer's work back. */
export class Pause {
    #until = 0;
    get remainingMs() {
        return Math.max(0, Math.ceil(this.#until - performance.now()));
    }
    /** A shorter wait, from a reply that came late, does not cut a longer one short. */
    extend(ms) {
        this.#until = Math.max(this.#until, performance.now() + ms);
    }
}
