/** Goes by the built-in tag, because under Jest or `vm` the classes are another realm's. */
export declare function viewOf(body: unknown): Uint8Array | undefined;
/**
 * A copy, since the caller may reuse its buffer. Undefined for what is no body at all, such as an
 * object that is already parsed.
 */
export declare function bytesOf(body: string | Uint8Array): Buffer;
export declare function bytesOf(body: unknown): Buffer | undefined;
