/** What becomes of each order. */
export declare const [REFUSED, WRITTEN, NO_ROOM]: [string, string, string];
/** The last argument has each order's own fields, each of which ends in a tab. */
export declare const WRITE: import("./script.js").Script;
