import { checkCatalog } from '../boundary/contract/catalog.js';
import type { Catalog } from '../index.js';
import type {
  CatalogProducerOptions,
  ProducerOptions,
  PublishAllOptions,
  PublishOptions,
} from './options.js';
import {
  type JobKind,
  jobKind,
  Publisher,
  type PublisherOptions,
  type TypedCommand,
} from './publisher.js';
import { type Published, type PublishResult, unlessAnyFailed } from './results.js';

/** Arrays are listed separately, so that the compiler's error points at the item that is wrong. */
type Many<Item> = readonly Item[] | Iterable<Item> | AsyncIterable<Item>;

/** Validates commands against one contract, and publishes them to one queue. */
export interface Producer<Command, Native extends object = object> {
  /**
   * Publishes one command, and resolves once the broker has confirmed it. Rejects with an
   * InvalidMessageError or a TransportError.
   */
  publish(command: Command, options?: PublishOptions<Native>): Promise<Published>;
  /**
   * Publishes in batches, and a command that fails does not hold up the others. If any has failed,
   * it then rejects with a PublishAllError, whose `results` say which.
   */
  publishAll(
    commands: Many<Command>,
    options?: PublishAllOptions<Native>,
  ): Promise<(PublishResult & { readonly ok: true })[]>;
  /**
   * Like `publishAll`, but resolves with a result for each command, in order, even if some failed.
   */
  publishAllSettled(
    commands: Many<Command>,
    options?: PublishAllOptions<Native>,
  ): Promise<PublishResult[]>;
}

/** Whether a command may be left out. It is then sent as `{}`. */
type MayLackData<Input> = undefined extends Input
  ? true
  : Record<never, never> extends Input
    ? true
    : false;

/** A command with its type, in the form that BullMQ's `addBulk` takes. */
export type NamedCommand<Inputs> = {
  [Type in keyof Inputs]: { readonly name: Type } & (MayLackData<Inputs[Type]> extends true
    ? { readonly data?: Inputs[Type] }
    : { readonly data: Inputs[Type] });
}[keyof Inputs];

interface PublishMany<Inputs, Native extends object, Result> {
  (commands: Many<NamedCommand<Inputs>>, options?: PublishAllOptions<Native>): Promise<Result[]>;
  <Type extends keyof Inputs>(
    type: Type,
    commands: Many<Inputs[Type]>,
    options?: PublishAllOptions<Native>,
  ): Promise<Result[]>;
}

/** Like `Producer`, but for a catalog: each call names the type of its commands. */
export interface CatalogProducer<Inputs, Native extends object = object> {
  /**
   * Publishes one command, and resolves once the broker has confirmed it. Rejects with an
   * InvalidMessageError or a TransportError.
   */
  publish<Type extends keyof Inputs>(
    type: Type,
    ...rest: MayLackData<Inputs[Type]> extends true
      ? [command?: Inputs[Type], options?: PublishOptions<Native>]
      : [command: Inputs[Type], options?: PublishOptions<Native>]
  ): Promise<Published>;
  /**
   * Publishes a list of `{ name, data }`, or a type's commands, in batches. If any command has
   * failed, it then rejects with a PublishAllError.
   */
  readonly publishAll: PublishMany<Inputs, Native, PublishResult & { readonly ok: true }>;
  /**
   * Like `publishAll`, but resolves with a result for each command, in order, even if some failed.
   */
  readonly publishAllSettled: PublishMany<Inputs, Native, PublishResult>;
}

/** Publishes the commands of any of a catalog's types. */
export function createProducer<Inputs, Native extends object = object>(
  options: CatalogProducerOptions<Inputs, Native>,
): CatalogProducer<Inputs, Native>;
/** Publishes the commands of one contract. */
export function createProducer<Command, Native extends object = object>(
  options: ProducerOptions<Command, Native>,
): Producer<Command, Native>;
export function createProducer(
  options: ProducerOptions<unknown> | CatalogProducerOptions<Catalog['contracts']>,
): unknown {
  const hasSource = 'catalog' in options || typeof options.contract?.name === 'string';
  if (!hasSource || typeof options.transport?.send !== 'function') {
    throw new TypeError(
      'createProducer needs a contract and a transport, or a catalog and a transport.',
    );
  }
  if (!('catalog' in options)) return contractProducer(options);
  const { catalog, ...rest } = options;
  checkCatalog(catalog);
  return catalogProducer(catalog as Catalog, new Publisher(rest as PublisherOptions));
}

function contractProducer({
  contract,
  type,
  ...rest
}: ProducerOptions<unknown>): Producer<unknown> {
  if ('contractFor' in contract) throw new TypeError('Give createProducer a catalog as `catalog`.');
  const publisher = new Publisher(rest);
  if (type !== undefined && (typeof type !== 'string' || type === '')) {
    throw new TypeError('type must be a string that is not empty.');
  }
  const kind = jobKind(contract, type, [contract.name]);
  const typed = (command: unknown): TypedCommand => ({ command, kind });
  return {
    publish: (command, options) => publisher.publish(typed(command), options),
    publishAll: (commands, options) =>
      publisher.publishEach(commands, typed, options, 'publishAll').then(unlessAnyFailed),
    publishAllSettled: (commands, options) =>
      publisher.publishEach(commands, typed, options, 'publishAllSettled'),
  };
}

function catalogProducer(catalog: Catalog, publisher: Publisher) {
  const kinds = new Map<string, JobKind>();

  /** A job that has no data is an empty object, as it is in BullMQ. */
  function typed(type: unknown, command: unknown = {}): TypedCommand {
    if (typeof type !== 'string') {
      throw new TypeError(
        "Name each command's type: publish(type, command), or { name, data } in a list.",
      );
    }
    return { command, kind: kinds.get(type) ?? kindOf(type) };
  }

  function kindOf(type: string): JobKind {
    const contract = catalog.contractFor(type);
    // Several types may share a contract. Their commands are different jobs, even if they are
    // equal.
    const kind = jobKind(contract, type, contract.name === type ? [type] : [contract.name, type]);
    if (catalog.types.includes(type)) kinds.set(type, kind);
    return kind;
  }

  function publishEach(call: string, ...[first, second, third]: unknown[]) {
    const [items, options] = typeof first === 'string' ? [second, third] : [first, second];
    const commandOf = (item: unknown) =>
      typeof first === 'string' ? typed(first, item) : typed(Object(item).name, Object(item).data);
    return publisher.publishEach(
      items as Many<unknown>,
      commandOf,
      options as PublishAllOptions,
      call,
    );
  }

  return {
    publish: async (type: string, command: unknown, options?: PublishOptions) =>
      publisher.publish(typed(type, command), options),
    publishAll: (...given: unknown[]) => publishEach('publishAll', ...given).then(unlessAnyFailed),
    publishAllSettled: (...given: unknown[]) => publishEach('publishAllSettled', ...given),
  };
}
