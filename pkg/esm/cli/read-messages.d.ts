import { type SplitMessage } from './split-messages.js';
export interface SavedMessage extends SplitMessage {
    file: string;
    /** Set if `redrive --out` wrote it. `body` is then the bytes that were in the queue. */
    deadLetterId?: string;
}
export declare const MESSAGES_HELP: string[];
/** Streams the messages of `files`, a batch for each chunk read. An empty file is one empty message. */
export declare function readMessages(files: string[], oneALine: boolean): AsyncIterable<SavedMessage[]>;
