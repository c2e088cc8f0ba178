/** Lets a number of tasks run at once. The others wait, first come first served. */
export declare class Semaphore {
    #private;
    constructor(slots: number);
    /** A task that has a free slot starts at once. One still waiting when `signal` aborts rejects. */
    run<T>(task: () => T | Promise<T>, signal?: AbortSignal): Promise<T>;
}
