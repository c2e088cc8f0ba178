import { Hono } from 'hono';
import { withDeadline } from '../deadline.js';
import { Tasks } from './actions/tasks.js';
import { refuseCrossSite } from './cross-site.js';
import { readForm } from './form.js';
import { render } from './layout.js';
import { fastifyPlugin, nodeHandler } from './mounts.js';
import { checkOperator, checkOptions } from './options.js';
import { Refusal, refusalPage } from './refusal.js';
import { ROUTES } from './routes.js';
import { demand } from './visit.js';
/** A store allows its searches minutes, and nobody waits that long for a page. */
const DEADLINE_MS = 10_000;
function inTime(work, status, what) {
    const late = () => new Refusal(status, `${what} within ${DEADLINE_MS / 1000} seconds.`);
    return withDeadline(work, DEADLINE_MS, late);
}
export function createConsole(options) {
    const { store, authorize, consumers, origin } = checkOptions(options);
    const tasks = new Tasks();
    const app = new Hono({
        getPath: ({ url }) => `/${new URL(url).searchParams.get('page') ?? 'overview'}`,
    });
    app.use(async (c, next) => {
        refuseCrossSite(c.req.raw, origin);
        const verdict = await inTime(authorize(c.env.native), 500, 'authorize did not answer');
        if (isResponse(verdict))
            return verdict;
        if (!verdict)
            throw new Refusal(403, 'You may not open this console.');
        const operator = checkOperator(verdict);
        demand(operator, 'read');
        c.set('operator', operator);
        return next();
    });
    for (const [method, name, rights, show] of ROUTES) {
        app.on(method, `/${name}`, async ({ req, env, var: { operator } }) => {
            demand(operator, ...rights);
            const form = method === 'POST'
                ? await inTime(readForm(req.raw, env.parsedForm), 400, 'The form did not arrive')
                : new URLSearchParams();
            const query = Object.fromEntries(new URL(req.url).searchParams);
            const visit = { store, consumers, tasks, operator, query, form };
            const page = await inTime(show(visit), 503, 'The store did not answer');
            return isResponse(page) ? page : render(page, operator);
        });
    }
    app.notFound((c) => render(refusalPage(new Refusal(404, 'There is no such page.')), c.var.operator));
    app.onError((error, c) => render(refusalPage(error), c.var.operator));
    async function handle(...[request, arrival]) {
        try {
            return await app.fetch(request, arrival);
        }
        catch (thrown) {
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
function isResponse(value) {
    return typeof Object(value).arrayBuffer === 'function';
}
