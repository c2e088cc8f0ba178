// The handlers of a catalog's job types, as a router and a BullMQ processor both take them.
import { checkCatalog } from '../boundary/contract/catalog.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import type { Catalog } from '../index.js';
import type { JobContext } from './context.js';
import type { CommonOptions, JobOptions } from './options.js';

/**
 * Runs one job. Its return value is recorded as the job's result, and a throw fails the attempt.
 */
export type Handler<Message, Context = JobContext> = (job: Message, ctx: Context) => unknown;

/** A handler with options of its own, which override the options that were given for all types. */
export interface HandlerWithOptions<Message, Context = JobContext>
  extends JobOptions<Message>,
    Pick<CommonOptions, 'onAudit' | 'onError'> {
  /** Runs the jobs of this type. */
  readonly handler: Handler<Message, Context>;
  /**
   * The consumer name under which this type's jobs are recorded. Under a new name, every job counts
   * as new. Default: the router's name, a slash and the type.
   */
  readonly name?: string | undefined;
}

/**
 * A handler for each job type. `Messages` is `MessagesOf<typeof catalog>`, or the map of types from
 * which the catalog was made.
 */
export type Handlers<Messages, Context = JobContext> = {
  -readonly [Type in keyof Messages]-?:
    | Handler<Messages[Type], Context>
    | HandlerWithOptions<Messages[Type], Context>;
};

export interface CatalogOptions<Messages, Types extends keyof Messages, Context = JobContext> {
  /** The catalog that has a contract for each job type. */
  readonly catalog: AnyCatalog<Messages>;
  /**
   * The job types that this queue carries. Only these need a handler. Default: all the catalog's
   * types.
   */
  readonly types?: readonly Types[] | undefined;
  /** A handler for each of `types`. */
  readonly handlers: NoInfer<
    [keyof Messages] extends [Types]
      ? Handlers<Messages, Context>
      : Handlers<Pick<Messages, Types>, Context> & Partial<Handlers<Messages, Context>>
  >;
}

/** Returns the handlers by type, for the types that the queue carries. */
export function handlersIn({
  catalog,
  types = catalog?.types,
  handlers,
}: CatalogOptions<Catalog['contracts'], string>): Map<string, HandlerWithOptions<unknown>> {
  checkCatalog(catalog);
  checkTypes(types, 'types', catalog.types, `the catalog '${catalog.name}'`);
  if (types.length === 0) throw new TypeError('types must name at least one type.');
  if (typeof handlers !== 'object' || handlers === null) {
    throw new TypeError('handlers must be an object with a function for each type.');
  }
  // Only a plain object is checked for unknown keys. A class instance may have other fields.
  if (Object.getPrototypeOf(handlers) === Object.prototype) {
    checkTypes(Object.keys(handlers), 'handlers', catalog.types, `the catalog '${catalog.name}'`);
  }
  const routes = new Map<string, HandlerWithOptions<unknown>>();
  for (const type of types) {
    const given = handlers[type] === Object(Object.prototype)[type] ? undefined : handlers[type];
    const route = typeof given === 'function' ? { handler: methodOf(handlers, given) } : given;
    if (typeof route?.handler === 'function')
      routes.set(type, route as HandlerWithOptions<unknown>);
  }
  const missing = types.filter((type) => !routes.has(type));
  if (missing.length === 0) return routes;
  throw new TypeError(
    `handlers has no function for '${missing.join("', '")}'. If this queue carries only some types, list them in \`types\`.`,
  );
}

export function checkTypes(
  given: unknown,
  option: string,
  known: readonly string[],
  place: string,
) {
  if (!Array.isArray(given)) throw new TypeError(`${option} must be a list of types.`);
  const unknown = given.findIndex((type) => !known.includes(type));
  if (unknown >= 0)
    throw new TypeError(`${option} has '${given[unknown]}', which is not in ${place}.`);
}

/** A bound function has no source text, which is what tells two handlers under one name apart. */
function methodOf<Method extends (...args: never[]) => unknown>(owner: object, method: Method) {
  return Object.assign(method.bind(owner), { toString: () => String(method) }) as Method;
}
