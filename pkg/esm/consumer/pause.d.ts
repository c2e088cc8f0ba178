/** How long a rate limit holds one consumer's work back. */
export declare class Pause {
    #private;
    get remainingMs(): number;
    /** A shorter wait, from a reply that came late, does not cut a longer one short. */
    extend(ms: number): void;
}
