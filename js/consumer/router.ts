import { unwrapEnvelope } from '../boundary/envelope.js';
import { TerminalError } from '../errors.js';
import { extended } from '../extended.js';
import { type Catalog, type Contract, InvalidMessageError } from '../index.js';
import { CorrectionError } from '../store/correction.js';
import { anonymousId, isKeyless, publishIdOf } from '../store/job-key.js';
import type { Consumer, RetryPolicy } from '../transport/delivery.js';
import { consumerOf, receive, routeOf } from './consumer.js';
import { type CatalogOptions, type HandlerWithOptions, handlersIn } from './handlers.js';
import { Isolation } from './isolation.js';
import { openEnvelope, type Received, type Refusal, readUnrouted, refusalOf } from './message.js';
import {
  type CommonOptions,
  type CommonSettings,
  type ConsumerSettings,
  commonSettings,
  type JobOptions,
} from './options.js';
import { processDelivery } from './process-delivery.js';
import { type Routes, routesOfCatalog, routesOfConsumers } from './routes.js';
import { ConsumerState } from './state.js';

interface DispatchOptions extends CommonOptions {
  /** The field, or JSON Pointer, that holds the type in the message. Default: `delivery.type`. */
  readonly typeField?: string | undefined;
}

export interface RouterOptions<Routes extends Record<string, Consumer>> extends DispatchOptions {
  /** For each type of job, a consumer from `createConsumer`. Each keeps its own name and records. */
  readonly routes: Routes;
}

/** What holds for every type of a catalog, unless its handler has options of its own. */
export type SharedJobOptions<Message> = Omit<JobOptions<Message>, 'key'>;

export interface CatalogRouterOptions<Messages, Types extends keyof Messages = keyof Messages>
  extends DispatchOptions,
    CatalogOptions<Messages, Types>,
    SharedJobOptions<NoInfer<Messages[Types]>> {}

type ResultOf<Route> = Route extends Consumer<infer Result> ? Result : never;

/** Gives each delivery to the handler or the consumer for its type, and dead-letters one that has none. */
export function createRouter<
  Routes extends Record<string, Consumer>,
  Messages,
  Types extends keyof Messages = keyof Messages,
>(
  options: RouterOptions<Routes> | CatalogRouterOptions<Messages, Types>,
): Consumer<ResultOf<Routes[keyof Routes]>>;
export function createRouter(
  options: RouterOptions<Record<string, Consumer>> | CatalogRouterOptions<Catalog['contracts']>,
): Consumer {
  if ('catalog' in options || 'handlers' in options) {
    const { catalog, types, handlers, ...rest } = options as CatalogRouterOptions<never>;
    const byType = handlersIn({ catalog, types, handlers } as never);
    return catalogRouter(catalog as Catalog, byType, rest as never, 'createRouter');
  }
  const { routes: given, typeField, ...common } = options;
  const own = commonSettings(common, 'createRouter');
  const routes = routesOfConsumers(given);
  const all = [...routes.values()].map(({ settings }) => settings);
  if (all.some(({ offloader }) => offloader && offloader !== own.offloader)) {
    throw new TypeError(
      'Give offload to the router, which needs a message before it can route it.',
    );
  }
  const hasKeylessJobs = all.some((route) => isKeyless(route, route.contract));
  return routerOf(own, routes, { typeField, contract: all[0].contract, hasKeylessJobs });
}

/** @internal */
export function catalogRouter(
  catalog: Catalog,
  handlers: ReadonlyMap<string, HandlerWithOptions<unknown>>,
  options: DispatchOptions & SharedJobOptions<unknown>,
  call: string,
): Consumer {
  const { tenant, isTerminal, breaker, retry, leaseMs, timeoutMs, onConflict, ...rest } = options;
  const { typeField, ...common } = rest;
  const own = commonSettings(common, call);
  const { name, store, onAudit, onError } = common;
  const ofJobs = { tenant, isTerminal, breaker, retry, leaseMs, timeoutMs, onConflict };
  const routes = routesOfCatalog(catalog, handlers, { name, store, onAudit, onError, ...ofJobs });
  // To know that no type is keyless, it would have to compile them all.
  const contract = catalog.contractFor(undefined);
  return routerOf(own, routes, { typeField, contract, hasKeylessJobs: true });
}

interface Routing extends Pick<DispatchOptions, 'typeField'> {
  /** What the router shows as its own. It checks no message. */
  readonly contract: Contract;
  readonly hasKeylessJobs: boolean;
}

function routerOf(own: CommonSettings, routes: Routes, routing: Routing): Consumer {
  const { typeField, contract, hasKeylessJobs } = routing;
  const pointer = pointerTo(typeField);
  const members = [...new Set(routes.values())];
  const all = members.map(({ settings }) => settings);
  const mayBeKeyedById = all.some(({ key }) => readsDelivery(key));
  // A worker reads these to check its broker's limits, which must suit the most demanding route.
  const largest = <Name extends string>(name: Name, from: Record<Name, number>[]) =>
    Math.max(...from.map((values) => values[name]));
  const policies = all.map(({ retry }) => retry);
  const limits = Object.keys(policies[0]) as (keyof RetryPolicy)[];
  const state = new ConsumerState({
    ...all[0],
    ...own,
    contract,
    key: undefined,
    hasBreaker: false,
    leaseMs: largest('leaseMs', all),
    timeoutMs: largest('timeoutMs', all),
    retry: Object.freeze(
      Object.fromEntries(limits.map((name) => [name, largest(name, policies)])),
    ) as never,
  });
  const onSameStore = members.filter(({ settings }) => settings.records === own.records);
  const links = [...new Set([state, ...onSameStore].map(({ link }) => link))];
  state.heart.routes = onSameStore.map(({ settings }) => settings.name);
  state.heart.worker = state.settings.clock.uuid();
  for (const { heart } of members) heart.worker ??= state.heart.worker;
  // A job that kills its worker kills every route's jobs with it.
  const isolation = new Isolation();

  function deadLetter(received: Received, refusal: Refusal) {
    let { delivery } = received;
    if (hasKeylessJobs) {
      const publishId = publishIdOf(delivery) ?? anonymousId(state.settings.clock);
      delivery = { ...delivery, publishId };
    }
    const contracts = all.map((route) => route.contract);
    const read = () => readUnrouted({ ...received, delivery, refusal }, state.settings, contracts);
    return processDelivery(state, read, delivery);
  }

  function dispatch(outer: Received) {
    const received = withType(
      openEnvelope(extended(outer, { mayBeKeyedById }), own.envelope),
      pointer,
    );
    const { type } = received.delivery;
    const route = received.refusal || type === undefined ? undefined : routes.get(type);
    if (route) return { received, route };
    return { received, refusal: received.refusal ?? unknownType(type, [...routes.keys()]) };
  }

  return consumerOf(state, {
    hasKeylessJobs,
    isReady: () =>
      !isolation.isHeld &&
      links.every((link) => link.isWorthTrying) &&
      members.some((route) => route.isReady),
    receive(outer) {
      const { received, route, refusal } = dispatch(outer);
      if (!route) return deadLetter(received, refusal);
      // Waiting for a paused route would stop the others.
      const delivery = extended(received.delivery, { deferIfPaused: true });
      return receive(route, extended(received, { delivery, router: own.name }), isolation);
    },
    async beat(change) {
      const ofRoutes = members.map((route) =>
        onSameStore.includes(route) ? change < 0 && route.heart.flush() : route.heart.beat(change),
      );
      await Promise.all([state.heart.beat(change), ...ofRoutes]);
    },
    findRoute(body, delivery) {
      const { route, refusal } = dispatch({
        body,
        inner: body,
        brokerType: delivery.type,
        delivery,
      });
      if (route) return routeOf(route.settings, own.envelope);
      if (refusal.error instanceof InvalidMessageError) throw refusal.error;
      throw new CorrectionError('UNKNOWN_TYPE', refusal.hint ?? 'The message has no route.');
    },
  });
}

const readsDelivery = (key: ConsumerSettings['key']) => key !== undefined && key.length !== 1;

function pointerTo(field: string | undefined): string | undefined {
  if (field === undefined) return undefined;
  if (typeof field !== 'string' || field === '') {
    throw new TypeError("typeField must be a field's name, or a JSON Pointer.");
  }
  return field.startsWith('/') ? field : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

function withType(received: Received, pointer: string | undefined): Received {
  if (pointer === undefined || received.refusal) return received;
  let type: string | undefined;
  try {
    type = unwrapEnvelope(received.inner, { payload: '', type: pointer }).type;
  } catch (error) {
    // There is no envelope to blame for a field that holds no text: the message has no type.
    const hasNoType = error instanceof InvalidMessageError && error.code === 'INVALID_ENVELOPE';
    if (!hasNoType) return { ...received, refusal: refusalOf(error) };
  }
  return { ...received, delivery: { ...received.delivery, type } };
}

/** The type itself may come from the payload, so only the dead letter has it. */
function unknownType(type: string | undefined, known: readonly string[]): Refusal {
  const message = type === undefined ? 'The message has no type.' : 'No route has its type.';
  const error = new TerminalError('UNKNOWN_TYPE', { message });
  return { reason: error.reason, error, hint: `${message} The routes are: ${known.join(', ')}.` };
}
