// A router's routes: consumers that its user has made, or one for each type of a catalog.
import { systemClock } from '../clock.js';
import type { Catalog } from '../index.js';
import type { Consumer } from '../transport/delivery.js';
import { stateOf } from './consumer.js';
import type { HandlerWithOptions } from './handlers.js';
import {
  type CommonOptions,
  type ConsumerSettings,
  type JobOptions,
  routeSettings,
} from './options.js';
import { ConsumerState } from './state.js';

export type Routes = ReadonlyMap<string, ConsumerState>;

export function routesOfConsumers(given: Record<string, Consumer> | undefined): Routes {
  const routes = new Map<string, ConsumerState>();
  for (const [type, consumer] of Object.entries(given ?? {})) {
    const route = stateOf(consumer);
    if (!route)
      throw new TypeError(
        `The route '${type}' must come from createConsumer(), in this same copy of the package.`,
      );
    routes.set(type, route);
  }
  if (routes.size > 0) return withDistinctNames(routes);
  throw new TypeError(
    "A router needs a catalog and handlers, or routes such as { 'send-invoice': sender }.",
  );
}

/** The `shared` options apply to each route that does not override them. */
export function routesOfCatalog(
  catalog: Catalog,
  handlers: ReadonlyMap<string, HandlerWithOptions<unknown>>,
  shared: Pick<CommonOptions, 'name' | 'store' | 'onAudit' | 'onError'> & JobOptions<unknown>,
): Routes {
  const routes = new Map<string, ConsumerState>();
  /**
   * Routes with the same `leaseMs` share a link, so that an outage is noticed and probed only once.
   */
  const links = new Map<number, ConsumerState['link']>();
  for (const [type, own] of handlers) {
    const { name = `${shared.name}/${type}`, retry } = own;
    const merged = typeof retry === 'object' ? { retry: { ...shared.retry, ...retry } } : {};
    const options = { ...shared, ...own, ...merged, name };
    const settings = Object.defineProperty(
      routeSettings(options, systemClock, `The handler of '${type}'`),
      'contract',
      { get: () => catalog.contractFor(type) },
    ) as ConsumerSettings;
    const route = new ConsumerState(settings, links.get(settings.leaseMs));
    links.set(settings.leaseMs, route.link);
    routes.set(type, route);
  }
  return withDistinctNames(routes);
}

function withDistinctNames(routes: Routes): Routes {
  const byName = new Map<string, { type: string; route: ConsumerState }>();
  for (const [type, route] of routes) {
    const { name } = route.settings;
    const twin = byName.get(name);
    if (twin && twin.route !== route) {
      const problem = `The routes '${twin.type}' and '${type}' share the name '${name}', and so their jobs' keys.`;
      throw new TypeError(`${problem} Give each consumer its own name.`);
    }
    byName.set(name, { type, route });
  }
  return routes;
}
