export interface Batching<Item, Answer> {
    readonly most: number;
    /** It answers by position. */
    send(items: Item[]): Promise<(Answer | Promise<Answer>)[]>;
    /** Two items that share one of these names go in different batches. */
    namesOf?(item: Item): readonly string[];
    /** A large one goes alone, so that no other waits for it. */
    isLarge?(item: Item): boolean;
}
export declare class Batches<Item, Answer> {
    #private;
    constructor(batching: Batching<Item, Answer>);
    send(item: Item): Promise<Answer>;
}
