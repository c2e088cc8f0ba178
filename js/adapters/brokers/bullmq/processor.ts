// A processor for BullMQ's own Worker: of a catalog and its handlers, or of a consumer.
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
import type { Consumer } from '../../../transport/delivery.js';
import type { BullmqContext } from './delivery.js';
import { recordedProcessor } from './recorded.js';
import {
  failureOf,
  type Processor,
  refuseWithoutRecord,
  unrecordedProcessor,
} from './unrecorded.js';

export interface BullmqProcessorOptions {
  /**
   * Makes the handler's result every job's return value. Erasure does not reach it in Redis, so by
   * default only a flow's child returns it.
   */
  readonly returnResults?: boolean | undefined;
  /** Told when a job cannot be delayed; it then stalls, and comes back. Default: a process warning. */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** The handlers of a catalog whose jobs come from BullMQ. */
export type BullmqHandlers<Messages> = Handlers<Messages, BullmqContext>;

/** Without a `store`, it takes only `catalog`, `types`, `handlers`, `timeoutMs` and `isTerminal`. */
export interface BullmqCatalogOptions<Messages, Types extends keyof Messages = keyof Messages>
  extends CatalogOptions<Messages, Types, BullmqContext>,
    Partial<Omit<CommonOptions, 'envelope'>>,
    SharedJobOptions<NoInfer<Messages[Types]>>,
    Pick<BullmqProcessorOptions, 'returnResults'> {
  /** The types whose jobs get a record in the store. Default: all. */
  readonly recorded?: readonly NoInfer<Types>[] | undefined;
}

/**
 * A processor for BullMQ's own `Worker`, or for the `process` method of a NestJS `WorkerHost`. Given
 * a catalog, it checks each job by its name's contract and calls that type's handler.
 */
// With overloads, one missing handler would cost the others their types, and give an error for each.
export function bullmqProcessor<Messages, Types extends keyof Messages = keyof Messages>(
  first: BullmqCatalogOptions<Messages, Types> | Consumer,
  second?: BullmqProcessorOptions,
): Processor {
  const isOfCatalog = 'catalog' in Object(first) || 'handlers' in Object(first);
  if (isOfCatalog && second !== undefined) {
    throw new TypeError('With a catalog, bullmqProcessor takes all its options in one object.');
  }
  const process = isOfCatalog ? ofCatalog(first as never) : ofConsumer(first as Consumer, second);
  // BullMQ gives a signal only to a function that declares three parameters.
  return async (job: Job, token?: string, signal?: AbortSignal) => {
    if (typeof job?.moveToDelayed !== 'function') {
      throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
    }
    return await process(job, token, signal);
  };
}

function ofConsumer(consumer: Consumer, options: BullmqProcessorOptions = {}): Processor {
  optionalObject(options, "bullmqProcessor's options", '{ returnResults: true }');
  const { returnResults, onError, ...rest } = options;
  refuseUnknown(rest, 'bullmqProcessor');
  return recordedProcessor(consumer, returnResults, onError);
}

function ofCatalog(options: BullmqCatalogOptions<Record<string, unknown>>): Processor {
  const { catalog, types: given, handlers, recorded: chosen, returnResults, ...shared } = options;
  const routes = handlersIn({ catalog, types: given, handlers } as never);
  const types = [...routes.keys()];
  const { store, name, timeoutMs, isTerminal, ...ofRecords } = shared;
  // A store that is undefined by mistake must not pass for the wish to have none.
  const hasStore = 'store' in options;
  if (!hasStore)
    refuseWithoutRecord({ recorded: chosen, returnResults, ...ofRecords }, 'bullmqProcessor');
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
      unrecordedProcessor(type, contractOf, { timeoutMs, isTerminal, ...route }),
    );
    routes.delete(type);
  }
  const others: Processor = hasStore
    ? recordedProcessor(
        catalogRouter(catalog as Catalog, routes, shared as never, 'bullmqProcessor'),
        returnResults,
      )
    : () => Promise.reject(failureOf(unknownType(catalog.name, types)));
  return (job, token, signal) => (unrecorded.get(job.name) ?? others)(job, token, signal);
}
