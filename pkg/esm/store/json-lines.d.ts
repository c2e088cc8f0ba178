import type { OutgoingMessage } from '../transport/transport.js';
import type { DeadLetter } from './dead-letters.js';
/** A body as JSON can hold it without changing a byte. */
export declare function bodyAsJson(body: Buffer): {
    body: string;
} | {
    bodyBase64: string;
};
/** Appends redriven messages to a file that only its owner may read. */
export declare class JsonLinesFile {
    #private;
    private constructor();
    static open(path: string): Promise<JsonLinesFile>;
    /** Resolves once the line is on disk, since the dead letter is then marked as dealt with. */
    append({ id, consumer, reason }: DeadLetter, { body, ...message }: OutgoingMessage): Promise<void>;
    close(): Promise<void>;
}
