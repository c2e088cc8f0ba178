import type { Consumer } from './consumer-api.js';
import { type ConsumerOptions } from './options.js';
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
export declare function createConsumer<Message, Result>(options: ConsumerOptions<Message, Result>): Consumer<Result>;
