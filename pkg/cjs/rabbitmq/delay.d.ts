import type { Options } from 'amqplib';
import type { Publication } from './publisher.js';
/** About 97 days: every step in turn. */
export declare const MAX_DELAY_MS: number;
/** A publication that reaches `queue` after `delayMs`, rounded up to whole seconds. */
export declare function delayed(queue: string, delayMs: number, body: Buffer, properties: Options.Publish): Publication;
