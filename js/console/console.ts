// Checks each request's origin and operator, and routes the request to its page.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Hono } from 'hono';
import { withDeadline } from '../deadline.js';
import { Tasks } from './actions/tasks.js';
import { refuseCrossSite } from './cross-site.js';
import { readForm } from './form.js';
import { render } from './layout.js';
import { type Arrival, fastifyPlugin, type Handle, nodeHandler } from './mounts.js';
import { type ConsoleOptions, checkOperator, checkOptions, type Operator } from './options.js';
import { PageRefusal, refusalPage } from './refusal.js';
import { ROUTES } from './routes.js';
import { demand, type Visit } from './visit.js';

/** The operator console as request handlers. Mount the handler that fits your server, at any path. */
export interface QueueConsole {
  /** For Express and `node:http`: `app.use('/queues', ops.node)`. */
  readonly node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** A Fastify plugin: `app.register(ops.fastify, { prefix: '/queues' })`. */
  readonly fastify: (instance: unknown) => Promise<void>;
  /** For a server that takes a `Request` and returns a `Response`. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** Asks the running actions to stop, and resolves once they have ended. The store stays open. */
  close(): Promise<void>;
}

/**
 * The deadline for each stage of a request. A store lets a search run for minutes, but nobody waits
 * that long for a page.
 */
const DEADLINE_MS = 10_000;

function withinDeadline<T>(
  work: T | Promise<T>,
  status: 400 | 500 | 503,
  what: string,
): Promise<T> {
  const late = () => new PageRefusal(status, `${what} within ${DEADLINE_MS / 1000} seconds.`);
  return withDeadline(work, DEADLINE_MS, late);
}

/**
 * Creates the operator console, to mount in your own server. It shows consumers' health, jobs and
 * dead letters, and lets an operator act on them. `authorize` decides who may do what.
 */
export function createConsole<Incoming = Request>(options: ConsoleOptions<Incoming>): QueueConsole {
  const { store, authorize, consumers, origin } = checkOptions(options);
  const tasks = new Tasks();
  const app = new Hono<{ Bindings: Arrival; Variables: { operator: Operator } }>({
    getPath: ({ url }) => `/${new URL(url).searchParams.get('page') ?? 'overview'}`,
  });

  app.use(async (c, next) => {
    refuseCrossSite(c.req.raw, origin);
    const verdict = await withinDeadline(
      authorize(c.env.native as Incoming),
      500,
      'authorize did not answer',
    );
    if (isResponse(verdict)) return verdict;
    if (!verdict) throw new PageRefusal(403, 'You may not open this console.');
    const operator = checkOperator(verdict);
    demand(operator, 'read');
    c.set('operator', operator);
    return next();
  });

  for (const [method, name, rights, show] of ROUTES) {
    app.on(method, `/${name}`, async ({ req, env, var: { operator } }) => {
      demand(operator, ...rights);
      const form =
        method === 'POST'
          ? await withinDeadline(readForm(req.raw, env.parsedForm), 400, 'The form did not arrive')
          : new URLSearchParams();
      const query = Object.fromEntries(new URL(req.url).searchParams);
      const visit: Visit = { store, consumers, tasks, operator, query, form };
      const page = await withinDeadline(show(visit), 503, 'The store did not answer');
      return isResponse(page) ? page : render(page, operator);
    });
  }

  app.notFound((c) =>
    render(refusalPage(new PageRefusal(404, 'There is no such page.')), c.var.operator),
  );
  app.onError((error, c) => render(refusalPage(error), c.var.operator));

  async function handle(...[request, arrival]: Parameters<Handle>) {
    try {
      return await app.fetch(request, arrival);
    } catch (thrown) {
      // Hono's `onError` gets only Errors. Hono rethrows any other thrown value.
      return render(refusalPage(thrown));
    }
  }

  const node = nodeHandler(handle);
  return {
    node: (request, response) => node(request, response),
    fastify: fastifyPlugin(handle),
    fetch: (request) => handle(request, { native: request }),
    close: () => tasks.close(),
  };
}

/**
 * Some servers replace the global `Response`, so `instanceof` would miss the platform's own class.
 */
function isResponse(value: unknown): value is Response {
  return typeof Object(value).arrayBuffer === 'function';
}
