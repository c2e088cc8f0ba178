export interface Senders<Write, Answer> {
    /** Answers by position. A write that has no answer was left undone. */
    together(writes: Write[]): Promise<(Answer | undefined)[]>;
    /** For a write that `together` has left undone, or that has no company. */
    alone(write: Write, wasLeft: boolean): Promise<Answer>;
}
export declare class Batches<Write, Answer> {
    #private;
    constructor(senders: Senders<Write, Answer>);
    send(write: Write): Promise<Answer>;
}
