import type { Channel, Options } from 'amqplib';
import type { Publication } from './publisher.js';
/** About 97 days: every step in turn. */
export declare const MAX_DELAY_MS: number;
/** A publication that reaches `queue` after `delayMs`, rounded up to whole seconds. */
export declare function delayed(queue: string, delayMs: number, body: Buffer, properties: Options.Publish): Publication;
/** A queue that was deleted and made again has lost its binding, and delayed messages their way. */
export declare function rebind(channel: Channel, queue: string): Promise<void>;
