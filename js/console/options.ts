import { checkCatalog } from '../boundary/contract/catalog.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { checkEnvelope } from '../boundary/envelope.js';
import type { Contract, Envelope } from '../index.js';
import { checkName, optionalObject, refuseUnknown } from '../options.js';
import type { Store } from '../store/store.js';
import type { Consumer } from '../transport/delivery.js';
import type { Transport } from '../transport/transport.js';

/** Who is asking, and what they may do. Whatever is not `true` is refused. */
export interface Operator {
  /** Recorded as the actor of each action. */
  readonly name: string;
  /** Counts, causes, timelines and identifiers. Without it, nothing else is allowed either. */
  readonly read: boolean;
  /** Bodies, and errors' messages and stacks, which may hold personal data. */
  readonly readBodies?: boolean | undefined;
  /** Redrive, resolve, discard and erase. Correcting also needs `readBodies`. */
  readonly act?: boolean | undefined;
}

/** What the store does not know about a consumer. */
export interface ConsoleConsumer {
  /** Leads to the consumer's queue. Redrive needs it. */
  readonly transport?: Transport | undefined;
  /** Correcting a body needs this too. */
  readonly contract?: Contract<unknown, string, unknown> | undefined;
  /** In place of `contract`, for a router that was made from a catalog. */
  readonly catalog?: AnyCatalog | undefined;
  /** What its messages arrive in, if anything. */
  readonly envelope?: Envelope | undefined;
  /** In place of those: the consumer, or its router. A `key` function needs it. */
  readonly consumer?: Consumer | undefined;
}

type Authorization = Operator | Response | false | null | undefined;

export interface ConsoleOptions<Incoming> {
  readonly store: Store;
  /**
   * Called for every request, with your framework's own request. Return the operator, nothing to
   * refuse, or a `Response` to send instead, such as a redirect to your sign-in page.
   */
  readonly authorize: (request: Incoming) => Authorization | Promise<Authorization>;
  /** By the name of a consumer, or of a router for all its routes. A consumer that is not here is still shown. */
  readonly consumers?: Readonly<Record<string, ConsoleConsumer>> | undefined;
  /** The origin that browsers see. Needed only over plain HTTP, if a proxy changes `Host`. */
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

/** What is given for a route's own name comes before what is given for its router's. */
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

/** A truthy string or a misspelled right grants nothing, and is named as the mistake that it is. */
export function checkOperator({ name, read, readBodies, act, ...rest }: Operator): Operator {
  refuseUnknown(rest, 'The operator that authorize returned');
  checkName(name, "The operator's name");
  return { name, read: read === true, readBodies: readBodies === true, act: act === true };
}
