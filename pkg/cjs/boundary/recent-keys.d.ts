/**
 * The JSON text of keys that were written lately. Keys are about half of a message, and copying
 * four bytes at a time is several times faster than reading a string character by character.
 */
export declare class RecentKeys {
    #private;
    slotFor(key: string): number;
    holds(slot: number, key: string): boolean;
    /** Returns the position after the text. Up to three bytes beyond it are overwritten. */
    copy(slot: number, to: DataView, start: number): number;
    remember(slot: number, key: string, from: DataView, start: number, end: number): void;
}
