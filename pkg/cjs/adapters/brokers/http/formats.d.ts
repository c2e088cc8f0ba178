import { type OutgoingMessage } from '../../../transport/transport.js';
/** How one kind of HTTP endpoint takes a message. */
export interface HttpFormat {
    readonly system: string;
    readonly url?: string;
    readonly maxBytes?: number;
    readonly maxDelayMs: number;
    /** The size of what `requestBody` returns. */
    sizeOf(message: OutgoingMessage): number;
    requestBody(message: OutgoingMessage): Buffer;
    /** Whether a 2xx reply confirms nothing unless it has a message id. */
    readonly needsMessageId: boolean;
}
export declare const bareFormat: HttpFormat;
export declare function infraiFormat(queue: string): HttpFormat;
