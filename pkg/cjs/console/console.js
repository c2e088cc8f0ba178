"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createConsole = createConsole;
const hono_1 = require("hono");
const deadline_js_1 = require("../deadline.js");
const tasks_js_1 = require("./actions/tasks.js");
const cross_site_js_1 = require("./cross-site.js");
const form_js_1 = require("./form.js");
const layout_js_1 = require("./layout.js");
const mounts_js_1 = require("./mounts.js");
const options_js_1 = require("./options.js");
const refusal_js_1 = require("./refusal.js");
const routes_js_1 = require("./routes.js");
const visit_js_1 = require("./visit.js");
/** A store allows its searches minutes, and nobody waits that long for a page. */
const DEADLINE_MS = 10_000;
function inTime(work, status, what) {
    const late = () => new refusal_js_1.Refusal(status, `${what} within ${DEADLINE_MS / 1000} seconds.`);
    return (0, deadline_js_1.withDeadline)(work, DEADLINE_MS, late);
}
function createConsole(options) {
    const { store, authorize, consumers, origin } = (0, options_js_1.checkOptions)(options);
    const tasks = new tasks_js_1.Tasks();
    const app = new hono_1.Hono({
        getPath: ({ url }) => `/${new URL(url).searchParams.get('page') ?? 'overview'}`,
    });
    app.use(async (c, next) => {
        (0, cross_site_js_1.refuseCrossSite)(c.req.raw, origin);
        const verdict = await inTime(authorize(c.env.native), 500, 'authorize did not answer');
        if (isResponse(verdict))
            return verdict;
        if (!verdict)
            throw new refusal_js_1.Refusal(403, 'You may not open this console.');
        const operator = (0, options_js_1.checkOperator)(verdict);
        (0, visit_js_1.demand)(operator, 'read');
        c.set('operator', operator);
        return next();
    });
    for (const [method, name, rights, show] of routes_js_1.ROUTES) {
        app.on(method, `/${name}`, async ({ req, env, var: { operator } }) => {
            (0, visit_js_1.demand)(operator, ...rights);
            const form = method === 'POST'
                ? await inTime((0, form_js_1.readForm)(req.raw, env.parsedForm), 400, 'The form did not arrive')
                : new URLSearchParams();
            const query = Object.fromEntries(new URL(req.url).searchParams);
            const visit = { store, consumers, tasks, operator, query, form };
            const page = await inTime(show(visit), 503, 'The store did not answer');
            return isResponse(page) ? page : (0, layout_js_1.render)(page, operator);
        });
    }
    app.notFound((c) => (0, layout_js_1.render)((0, refusal_js_1.refusalPage)(new refusal_js_1.Refusal(404, 'There is no such page.')), c.var.operator));
    app.onError((error, c) => (0, layout_js_1.render)((0, refusal_js_1.refusalPage)(error), c.var.operator));
    async function handle(...[request, arrival]) {
        try {
            return await app.fetch(request, arrival);
        }
        catch (thrown) {
            // Hono passes on whatever is thrown that is not an Error.
            return (0, layout_js_1.render)((0, refusal_js_1.refusalPage)(thrown));
        }
    }
    const node = (0, mounts_js_1.nodeHandler)(handle);
    return {
        node: (request, response) => node(request, response),
        fastify: (0, mounts_js_1.fastifyPlugin)(handle),
        fetch: (request) => handle(request, { native: request }),
        close: () => tasks.close(),
    };
}
/** Some servers replace the global class, so `instanceof` would miss the platform's own. */
function isResponse(value) {
    return typeof Object(value).arrayBuffer === 'function';
}
