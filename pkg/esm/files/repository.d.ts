import { type Document, type Place } from './document.js';
import { type Draft } from './drafts.js';
import { displayName } from './paths.js';
export interface LoadOptions {
    /** Folders in which a `$ref` that names no file beside its own is looked up, by `$id` or path. */
    refs?: string | readonly string[] | undefined;
    /** The draft of each schema whose `$schema` is missing or names no draft. */
    draft?: Draft | undefined;
    /** Default: true. With false, a misspelled keyword such as `requierd` is only a warning. */
    strict?: boolean | undefined;
}
/** Places by the URI in their `$id`. */
export type Index = Map<string, Place[]>;
export declare class Repository {
    #private;
    readonly draft: Draft | undefined;
    /** What each contract that is read gets, beside its own settings. */
    readonly settings: {
        strict?: false;
    };
    readonly nameOf: (path: string) => string;
    constructor({ refs, draft, strict }: LoadOptions, nameOf?: typeof displayName);
    /** `path` leads through no link. The document may have a `fault`. */
    read(path: string): Promise<Document>;
    /** What `reference` names, where it stands at `from`. Undefined for a draft's own document. */
    resolve(from: Place, reference: unknown, given?: Index): Promise<Place | undefined>;
    /** Where an object that only stands for another leads in the end. */
    follow(start: Place, standsIn?: (_: object) => boolean): Promise<Place>;
    /** The document, or the part with an `$id`, that `uri` names. */
    find(from: Place, uri: string, given?: Index): Promise<Place | undefined>;
}
export declare function addToIndex(index: Index, document: Document): void;
/** `fragment` is a JSON Pointer or an anchor. */
export declare function placeOfFragment(start: Place, fragment: string): Place | undefined;
export declare function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value;
