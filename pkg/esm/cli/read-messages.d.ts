import type { Contract } from '../boundary/contract/contract-types.js';
import { type SplitMessage } from './split-messages.js';
/** With either id, `body` is the bytes that were in the queue, which the file holds escaped. */
export interface SavedMessage extends SplitMessage {
    file: string;
    /** Set if `redrive --out` wrote it. */
    deadLetterId?: string;
    /** Set if SQS delivered it. */
    messageId?: string;
}
export declare const MESSAGES_HELP: string[];
export declare const MESSAGES_OPTIONS: {
    readonly lines: {
        readonly type: 'boolean';
        readonly help: 'Take every line as a message, whatever it looks like';
    };
    readonly array: {
        readonly type: 'boolean';
        readonly help: 'Take each item of a JSON array as a message';
    };
};
interface Layout {
    lines?: boolean | undefined;
    array?: boolean | undefined;
    /** One that describes SQS's own records gets them whole. */
    contract?: Contract;
}
/** Streams the messages of `files`, a batch for each chunk read. An empty file is one empty message. */
export declare function readMessages(files: string[], { lines, array, contract }: Layout): AsyncIterable<SavedMessage[]>;
export {};
