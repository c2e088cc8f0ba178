/**
 * Lets a job that may be killing its workers run with no other beside it. Turns are first come
 * first served, so neither it nor its neighbours starve.
 */
export declare class Isolation {
    #private;
    /** Whether a job that starts now would have to wait. */
    get isHeld(): boolean;
    run<T>(isAlone: boolean, task: () => Promise<T>): Promise<T>;
}
