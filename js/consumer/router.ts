import { unwrapEnvelope } from '../boundary/envelope.js';
import { TerminalError } from '../errors.js';
import { extended } from '../extended.js';
import { type Catalog, type Contract, InvalidMessageError } from '../index.js';
import { CorrectionError } from '../store/correction-error.js';
import { anonymousId, isKeyless, publishIdOf } from '../store/job-key.js';
import type { Consumer, RetryPolicy } from '../transport/delivery.js';
import { consumerOf, receive, routeOf } from './consumer.js';
import { type CatalogOptions, type HandlerWithOptions, handlersIn } from './handlers.js';
import { Isolation } from './isolation.js';
import { openEnvelope, type Received, type Refusal, readUnrouted, refusalOf } from './message.js';
import { watchForNamesakes } from './namesakes.js';
import {
  type CommonOptions,
  type CommonSettings,
  type ConsumerSettings,
  commonSettings,
  type JobOptions,
} from './options.js';
import { processDelivery } from './process-delivery.js';
import { prunerOfRouter } from './pruner.js';
import { type Routes, routesOfCatalog, routesOfConsumers } from './routes.js';
import { ConsumerState } from './state.js';

interface DispatchOptions extends CommonOptions {
  /**
   * The name of the message's field that holds its job type, or a JSON Pointer to that field.
   * Default: the type that the broker gives, `delivery.type`.
   */
  readonly typeField?: string | undefined;
}

/** The options of `createRouter`, for routing to consumers that you have made. */
export interface RouterOptions<Routes extends Record<string, Consumer>> extends DispatchOptions {
  /** For each type of job, a consumer from `createConsumer`. Each keeps its own name and records. */
  readonly routes: Routes;
}

/** The options that apply to every type of a catalog, unless a type's handler overrides them. */
export type SharedJobOptions<Message> = Omit<JobOptions<Message>, 'key'>;

/** The options of `createRouter`, for routing each of a catalog's job types to its handler. */
export interface CatalogRouterOptions<Messages, Types extends keyof Messages = keyof Messages>
  extends DispatchOptions,
    CatalogOptions<Messages, Types>,
    SharedJobOptions<NoInfer<Messages[Types]>> {}

type ResultOf<Route> = Route extends Consumer<infer Result> ? Result : never;

/**
 * Makes a consumer for a queue that carries several job types. It passes each delivery to the
 * handler or consumer for its type. A message of any other type is dead-lettered as `UNKNOWN_TYPE`.
 */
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
  const jobOptions = { tenant, isTerminal, breaker, retry, leaseMs, timeoutMs, onConflict };
  const routes = routesOfCatalog(catalog, handlers, {
    name,
    store,
    onAudit,
    onError,
    ...jobOptions,
  });
  // Some type is assumed to have no key, since finding out would mean compiling every contract.
  const contract = catalog.contractFor(undefined);
  return routerOf(own, routes, { typeField, contract, hasKeylessJobs: true });
}

interface Routing extends Pick<DispatchOptions, 'typeField'> {
  /** The value of the router's `contract` property. No message is checked against it. */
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
  for (const { heart } of onSameStore) {
    heart.router ??= own.name;
    heart.routersJobsMs ??= own.pruning?.retention.jobsMs;
  }
  state.heart.worker = state.settings.clock.uuid();
  for (const { heart } of members) heart.worker ??= state.heart.worker;
  // The routes share one isolation, because a job that crashes its worker ends every route's jobs.
  const isolation = new Isolation(state.settings.clock);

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
    upkeep: prunerOfRouter(state, members),
    isReady: () =>
      !isolation.isHeld &&
      links.every((link) => link.isWorthTrying) &&
      members.some((route) => route.isReady),
    receive(outer) {
      const { received, route, refusal } = dispatch(outer);
      if (!route) return deadLetter(received, refusal);
      // A paused route defers its deliveries, because waiting for it would stop the other routes.
      const delivery = extended(received.delivery, { deferIfPaused: true });
      return receive(route, extended(received, { delivery, router: own.name }), isolation);
    },
    async beat(change) {
      for (const route of members) watchForNamesakes(route, change);
      const routeBeats = members.map((route) =>
        onSameStore.includes(route) ? change < 0 && route.heart.flush() : route.heart.beat(change),
      );
      await Promise.all([state.heart.beat(change), ...routeBeats]);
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
    // INVALID_ENVELOPE here means that the field holds no string, so the message has no type.
    const hasNoType = error instanceof InvalidMessageError && error.code === 'INVALID_ENVELOPE';
    if (!hasNoType) return { ...received, refusal: refusalOf(error) };
  }
  return { ...received, delivery: { ...received.delivery, type } };
}

/**
 * The error does not quote the type, which may come from the payload. Only the dead letter has it.
 */
function unknownType(type: string | undefined, known: readonly string[]): Refusal {
  const message = type === undefined ? 'The message has no type.' : 'No route has its type.';
  const error = new TerminalError('UNKNOWN_TYPE', { message });
  return { reason: error.reason, error, hint: `${message} The routes are: ${known.join(', ')}.` };
}
