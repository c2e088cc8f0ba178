/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
export declare function whyNotData(object: object): string | undefined;
/** The built-in tag, which an object from another realm has too: 'Date', 'Uint8Array'. */
export declare function tagOf(value: unknown): string;
