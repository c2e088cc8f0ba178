/** The list of keys that leads to this node. */
export declare class KeyNode {
    readonly key: string;
    readonly parent: KeyNode | undefined;
    readonly count: number;
    /** Otherwise it lives only while its object is read. */
    readonly isKept: boolean;
    /** Of the list, once it is declared. */
    number: number;
    sightings: number;
    /** The child that was followed last. It nearly always is the next one too. */
    next: KeyNode | undefined;
    /** The first key of the last object that stood under this key. */
    inner: KeyNode | undefined;
    /** Made with the second child. */
    children: Map<string, KeyNode> | undefined;
    constructor(key: string, parent: KeyNode | undefined, count: number, 
    /** Otherwise it lives only while its object is read. */
    isKept: boolean);
    keys(): string[];
}
export declare class KeyTree {
    #private;
    readonly root: KeyNode;
    /** By number, in the form that the module takes. */
    readonly declared: string[];
    get isOutdated(): boolean;
    child(parent: KeyNode, key: string): KeyNode;
    /** Counts an object whose list has no number yet, and may give it one. */
    count(node: KeyNode): void;
}
