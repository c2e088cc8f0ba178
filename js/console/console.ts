// Takes a request through the checks, and to its page.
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

/** Mount one of these at any path. */
export interface QueueConsole {
  /** For Express and `node:http`: `app.use('/queues', ops.node)`. */
  readonly node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  /** `app.register(ops.fastify, { prefix: '/queues' })`. */
  readonly fastify: (instance: unknown) => Promise<void>;
  /** For a server that takes a `Request` and returns a `Response`. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** Stops any redrive, and waits for other actions. */
  close(): Promise<void>;
}

/** A store allows its searches minutes, and nobody waits that long for a page. */
const DEADLINE_MS = 10_000;

function inTime<T>(work: T | Promise<T>, status: 400 | 500 | 503, what: string): Promise<T> {
  const late = () => new PageRefusal(status, `${what} within ${DEADLINE_MS / 1000} seconds.`);
  return withDeadline(work, DEADLINE_MS, late);
}

export function createConsole<Incoming = Request>(options: ConsoleOptions<Incoming>): QueueConsole {
  const { store, authorize, consumers, origin } = checkOptions(options);
  const tasks = new Tasks();
  const app = new Hono<{ Bindings: Arrival; Variables: { operator: Operator } }>({
    getPath: ({ url }) => `/${new URL(url).searchParams.get('page') ?? 'overview'}`,
  });

  app.use(async (c, next) => {
    refuseCrossSite(c.req.raw, origin);
    const verdict = await inTime(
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
          ? await inTime(readForm(req.raw, env.parsedForm), 400, 'The form did not arrive')
          : new URLSearchParams();
      const query = Object.fromEntries(new URL(req.url).searchParams);
      const visit: Visit = { store, consumers, tasks, operator, query, form };
      const page = await inTime(show(visit), 503, 'The store did not answer');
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
      // Hono passes on whatever is thrown that is not an Error.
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

/** Some servers replace the global class, so `instanceof` would miss the platform's own. */
function isResponse(value: unknown): value is Response {
  return typeof Object(value).arrayBuffer === 'function';
}
