// Builds a processor for BullMQ's own Worker, from a catalog and its handlers or from a consumer.
import type { Job } from 'bullmq';
import { unknownType } from '../../../boundary/contract/catalog.js';
import {
  type CatalogOptions,
  checkTypes,
  type Handlers,
  handlersIn,
} from '../../../consumer/handlers.js';
import type { CommonOptions } from '../../../consumer/options.js';
import { catalogRouter, type SharedJobOptions } from '../../../consumer/router.js';
import type { Catalog } from '../../../index.js';
import { optionalObject, refuseUnknown } from '../../../options.js';
import { offloaderOf } from '../../../store/offloads.js';
import type { Consumer } from '../../../transport/delivery.js';
import type { BullmqContext } from './delivery.js';
import { recordedProcessor } from './recorded.js';
import {
  failureOf,
  type Processor,
  refuseWithoutRecord,
  unrecordedProcessor,
} from './unrecorded.js';

/** The options of `bullmqProcessor` for a consumer. */
export interface BullmqProcessorOptions {
  /**
   * Stores the handler's result as every job's return value in Redis, where erasure cannot reach
   * it. Default false: of the jobs that have a record, only a child in a flow returns its result.
   * The rest return the outcome's status, such as `'completed'`.
   */
  readonly returnResults?: boolean | undefined;
  /**
   * Called when a call to Redis fails, as when a job cannot be delayed. Such a job stalls, and
   * BullMQ delivers it again. Default: a process warning.
   */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** The handlers of a catalog whose jobs come from BullMQ. */
export type BullmqHandlers<Messages> = Handlers<Messages, BullmqContext>;

/**
 * The options of `bullmqProcessor` for a catalog. Without a `store`, only `catalog`, `types`,
 * `handlers`, `timeoutMs`, `isTerminal` and `offload` are allowed.
 */
export interface BullmqCatalogOptions<Messages, Types extends keyof Messages = keyof Messages>
  extends CatalogOptions<Messages, Types, BullmqContext>,
    Partial<Omit<CommonOptions, 'envelope'>>,
    SharedJobOptions<NoInfer<Messages[Types]>>,
    Pick<BullmqProcessorOptions, 'returnResults'> {
  /**
   * The types whose jobs get a record in the store. Jobs of the other types are only checked and
   * handled, and BullMQ alone retries them. Default: all types.
   */
  readonly recorded?: readonly NoInfer<Types>[] | undefined;
}

/**
 * Makes a processor for BullMQ's own `Worker`, or for the `process` method of a NestJS
 * `WorkerHost`. Given a catalog, the processor checks each job against the contract for the job's
 * name, and calls that type's handler. Given a consumer, it passes every job to the consumer.
 */
// This is one signature rather than two overloads. With overloads, one missing handler would leave
// the other handlers untyped, and TypeScript would report an error for each of them.
export function bullmqProcessor<Messages, Types extends keyof Messages = keyof Messages>(
  first: BullmqCatalogOptions<Messages, Types> | Consumer,
  second?: BullmqProcessorOptions,
): Processor {
  const hasCatalog = 'catalog' in Object(first) || 'handlers' in Object(first);
  if (hasCatalog && second !== undefined) {
    throw new TypeError('With a catalog, bullmqProcessor takes all its options in one object.');
  }
  const process = hasCatalog
    ? catalogProcessor(first as never)
    : consumerProcessor(first as Consumer, second);
  // BullMQ gives a signal only to a function that declares three parameters.
  return async (job: Job, token?: string, signal?: AbortSignal) => {
    if (typeof job?.moveToDelayed !== 'function') {
      throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
    }
    return await process(job, token, signal);
  };
}

function consumerProcessor(consumer: Consumer, options: BullmqProcessorOptions = {}): Processor {
  optionalObject(options, "bullmqProcessor's options", '{ returnResults: true }');
  const { returnResults, onError, ...rest } = options;
  refuseUnknown(rest, 'bullmqProcessor');
  return recordedProcessor(consumer, returnResults, onError).process;
}

function catalogProcessor(options: BullmqCatalogOptions<Record<string, unknown>>): Processor {
  const { catalog, types: given, handlers, recorded: chosen, returnResults, ...shared } = options;
  const routes = handlersIn({ catalog, types: given, handlers } as never);
  const types = [...routes.keys()];
  const { store, name, timeoutMs, isTerminal, offload, ...recordOptions } = shared;
  // `store: undefined` is probably a mistake, so it must not be taken as a choice to have no store.
  const hasStore = 'store' in options;
  if (!hasStore)
    refuseWithoutRecord({ recorded: chosen, returnResults, ...recordOptions }, 'bullmqProcessor');
  const recorded = chosen ?? (hasStore ? types : []);
  checkTypes(recorded, 'recorded', types, "this queue's types");
  if (hasStore && recorded.length === 0)
    throw new TypeError('recorded must name at least one type.');

  const unrecorded = new Map<string, Processor>();
  for (const [type, route] of routes) {
    if (recorded.includes(type)) continue;
    const contractOf = () => (catalog as Catalog).contractFor(type);
    unrecorded.set(
      type,
      unrecordedProcessor(
        type,
        contractOf,
        { timeoutMs, isTerminal, ...route },
        offloaderOf(offload),
      ),
    );
    routes.delete(type);
  }
  const withStore = hasStore
    ? recordedProcessor(
        catalogRouter(catalog as Catalog, routes, shared as never, 'bullmqProcessor'),
        returnResults,
      )
    : undefined;
  const fallback =
    withStore?.process ?? (() => Promise.reject(failureOf(unknownType(catalog.name, types))));
  return (job, token, signal) => {
    withStore?.noticeWorker(job);
    return (unrecorded.get(job.name) ?? fallback)(job, token, signal);
  };
}
