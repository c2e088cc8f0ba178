import type { Core } from '../wasm/core.js';
/**
 * One for each message: V8 stores a new string faster into a new object than into an old one. Its
 * members are not `#private`, which would make them too large to be inlined. Methods that read a
 * value return whether to go on.
 */
export declare class FlatValue {
    private readonly takesNativeValues;
    private broken;
    private readonly tree;
    private cells;
    private words;
    private at;
    /** Past this position, `makeRoom` must be called before the next value. */
    private lastSafe;
    private inlineUnits;
    /** All other strings. Joining them and copying once is faster than reading their characters. */
    private text;
    /** The characters of keys that are not in `text` yet. */
    private heldKeys;
    constructor(value: unknown, takesNativeValues: boolean);
    /** Roughly a lower bound on the bytes of its JSON. */
    get size(): number;
    /** False if reading broke off. The module has then refused the value. */
    writeTo(core: Core, slot: number): boolean;
    /** `under` is the key under which the value stands, or under which its array does. */
    private value;
    private push;
    private string;
    private joinedString;
    private number;
    private double;
    private otherScalar;
    private otherObject;
    private container;
    /** Returns the head of its cell, as `object` does. */
    private array;
    private object;
    private follow;
    private spellKeys;
    /** It takes effect at the next value, which is the only place where a break can stand. */
    private stopIfTooLarge;
    private makeRoom;
    /** So that a value fits at `position`. */
    private grow;
    private stop;
}
