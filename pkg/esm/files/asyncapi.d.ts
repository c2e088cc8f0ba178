import { type Document, type Members, type Place } from './document.js';
import { type Dialect } from './drafts.js';
import { type Repository } from './repository.js';
export interface Message {
    /** What names it after `#`: a name if it has one of its own, and otherwise a JSON Pointer. */
    fragment: string;
    /** Its keys or its file's name, its `name` and `messageId`, and the pointers that lead to it. */
    names: string[];
    place: Place;
    /** Its members, with its traits applied. */
    members: Members;
    /** The addresses of the channels that carry it. */
    addresses: string[];
    /** Where its headers' schema stands, in itself or in a trait. */
    headers?: Place | undefined;
    error?: Error;
}
export declare function messagesOf(document: Document, repository: Repository): Promise<Message[]>;
export declare function payloadOf({ place, members, error }: Message, repository: Repository): Promise<{
    schema: Place;
    dialect: Dialect;
}>;
/** AsyncAPI 3 may wrap a schema in `{ schemaFormat, schema }` wherever one belongs. */
export declare function schemaIn(place: Place): Promise<Place>;
