import { Consumer } from '../shared/delivery.js';
export { Delivery, Outcome, RetryPolicy } from '../shared/delivery.js';
import { ConsumerOptions } from '../shared/router.js';
export { CatalogRouterOptions, Handler, HandlerWithOptions, Handlers, RouterOptions, createRouter } from '../shared/router.js';
export { JobContext, OnceOptions, Recorded } from '../shared/context.js';
export { RateLimitedError, RetryableError, SnoozeError, TerminalError } from '../shared/errors2.js';
export { AuditRecord } from '../shared/store.js';
export { Transaction } from '../shared/transport.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';
import '../shared/offloads.js';

/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
declare function createConsumer<Message, Result>(options: ConsumerOptions<Message, Result>): Consumer<Result>;

export { Consumer, ConsumerOptions, createConsumer };
