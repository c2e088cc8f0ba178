import { checkCatalog } from '../boundary/contract/catalog.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { checkEnvelope } from '../boundary/envelope.js';
import type { Contract, Envelope } from '../index.js';
import { checkName, optionalObject, refuseUnknown } from '../options.js';
import type { Store } from '../store/store.js';
import type { Consumer } from '../transport/delivery.js';
import type { Transport } from '../transport/transport.js';

/** The person who makes a request, and their rights. A right is granted only by the value `true`. */
export interface Operator {
  /** The name that the audit trail records as the actor of each action. */
  readonly name: string;
  /**
   * Allows seeing counts, causes, timelines and identifiers. Without it, nothing else is allowed
   * either.
   */
  readonly read: boolean;
  /**
   * Allows seeing message bodies, results, and errors' messages and stacks, all of which may hold
   * personal data. Default false.
   */
  readonly readBodies?: boolean | undefined;
  /**
   * Allows redriving, resolving, discarding and erasing. Correcting a body also needs `readBodies`.
   * Default false.
   */
  readonly act?: boolean | undefined;
}

/** What the console needs to know about a consumer, beyond what the store has recorded. */
export interface ConsoleConsumer {
  /**
   * A transport to the consumer's queue. Default: none, and the consumer's dead letters cannot be
   * redriven or corrected.
   */
  readonly transport?: Transport | undefined;
  /**
   * The consumer's contract, which checks a corrected body. Default: none. Without it, `catalog` or
   * `consumer`, bodies cannot be corrected.
   */
  readonly contract?: Contract<unknown, string, unknown> | undefined;
  /** Give this instead of `contract` for a router that was made from a catalog. Default: none. */
  readonly catalog?: AnyCatalog | undefined;
  /**
   * The envelope that the consumer's messages arrive in. The console opens it to show and check the
   * message inside. Default: none.
   */
  readonly envelope?: Envelope | undefined;
  /**
   * The consumer itself, or its router, instead of `contract`, `catalog` and `envelope`. Give it if
   * the consumer has a `key` function, which checking a correction needs. Default: none.
   */
  readonly consumer?: Consumer | undefined;
}

type Authorization = Operator | Response | false | null | undefined;

/** The options of `createConsole`. `Incoming` is the type of your framework's request. */
export interface ConsoleOptions<Incoming> {
  /** The store whose jobs and dead letters the console shows. */
  readonly store: Store;
  /**
   * Called for every request, with your framework's own request object. Return the operator to
   * allow the request, or nothing to refuse it. Or return a `Response` to send instead, such as a
   * redirect to your sign-in page.
   */
  readonly authorize: (request: Incoming) => Authorization | Promise<Authorization>;
  /**
   * Transports and contracts, by the name of a consumer, or by the name of a router for all its
   * routes. A consumer that is not listed is still shown, but its dead letters cannot be redriven
   * or corrected. Default: none.
   */
  readonly consumers?: Readonly<Record<string, ConsoleConsumer>> | undefined;
  /**
   * The console's origin as browsers see it, such as `http://ops.internal`. It is needed only over
   * plain HTTP, behind a proxy that changes the `Host` header. Default: a request's `Origin` must
   * match its `Host`.
   */
  readonly origin?: string | undefined;
}

export function checkOptions<Incoming>(options: ConsoleOptions<Incoming>) {
  const { store, authorize, consumers = {}, origin, ...rest } = options ?? {};
  refuseUnknown(rest, 'createConsole');
  if (typeof store?.deadLetters?.list !== 'function') {
    throw new TypeError('store must be a store, such as postgresStore(pool).');
  }
  if (typeof authorize !== 'function') {
    throw new TypeError(
      'authorize is required: a function from the request to { name, read, readBodies, act }.',
    );
  }
  if (origin !== undefined && !(URL.canParse(origin) && /^https?:/.test(origin))) {
    throw new TypeError("origin must be a URL, such as 'http://ops.internal'.");
  }
  optionalObject(consumers, 'consumers', "{ 'digest-mailer': { transport, contract } }");
  const byName = new Map(Object.entries(consumers));
  for (const [name, consumer] of byName) checkConsumer(consumer, `consumers['${name}']`);
  return { store, authorize, consumers: byName, origin: origin && new URL(origin).origin };
}

/**
 * The console's entry for a consumer. An entry under a route's own name wins over its router's
 * entry.
 */
export function knownOf(
  consumers: ReadonlyMap<string, ConsoleConsumer>,
  { consumer, router }: { readonly consumer: string; readonly router?: string | undefined },
): ConsoleConsumer {
  return consumers.get(consumer) ?? consumers.get(router ?? consumer) ?? {};
}

function checkConsumer(entry: ConsoleConsumer, where: string): void {
  optionalObject(entry, where, '{ transport, contract }');
  const { transport, contract, catalog, envelope, consumer, ...rest } = entry ?? {};
  refuseUnknown(rest, where);
  if (transport !== undefined && typeof transport?.send !== 'function') {
    throw new TypeError(`${where}.transport must be a transport.`);
  }
  if (
    consumer !== undefined &&
    (typeof consumer?.process !== 'function' || contract || catalog || envelope)
  ) {
    throw new TypeError(`${where} takes either a consumer or router, or a contract and envelope.`);
  }
  if (contract !== undefined) bindingOf(contract as Contract);
  if (catalog !== undefined) checkCatalog(catalog);
  if (envelope !== undefined) checkEnvelope(envelope);
}

/**
 * Checks what `authorize` returned. A misspelled right throws, and a truthy value other than `true`
 * grants nothing.
 */
export function checkOperator({ name, read, readBodies, act, ...rest }: Operator): Operator {
  refuseUnknown(rest, 'The operator that authorize returned');
  checkName(name, "The operator's name");
  return { name, read: read === true, readBodies: readBodies === true, act: act === true };
}
