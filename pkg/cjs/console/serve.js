"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.serveConsole = serveConsole;
// The console as a server of its own, for one operator who holds a token.
const node_crypto_1 = require("node:crypto");
const node_events_1 = require("node:events");
const node_http_1 = require("node:http");
const node_net_1 = require("node:net");
const buffer_1 = require("hono/utils/buffer");
const cookie_1 = require("hono/utils/cookie");
const options_js_1 = require("../options.js");
const user_name_js_1 = require("../user-name.js");
const console_js_1 = require("./console.js");
const layout_js_1 = require("./layout.js");
const options_js_2 = require("./options.js");
const refusal_js_1 = require("./refusal.js");
const COOKIE = 'queue-contract-console';
const secret = (bytes) => (0, node_crypto_1.randomBytes)(bytes).toString('base64url');
async function serveConsole(options) {
    const { store, consumers, port = 0, host = '127.0.0.1', operator: given, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'serveConsole');
    (0, options_js_1.wholeNumber)(port, 'port', 0, 65_535);
    // Node would read an empty host as every network.
    if (typeof host !== 'string' || host === '')
        throw new TypeError('host must be an address.');
    const operator = (0, options_js_2.checkOperator)(given ?? { name: (0, user_name_js_1.userName)(), read: true, readBodies: true, act: true });
    const [token, session] = [secret(24), secret(24)];
    // A browser sends a cookie to every port of a host, but only under the cookie's path. Other
    // programs on this machine cannot guess the path, and so are never sent the cookie.
    const path = `/${secret(12)}/`;
    async function authorize({ url, headers }) {
        const { pathname, searchParams } = new URL(`http://console${url}`);
        if (!isOwnName(new URL(`http://${headers.host}`).hostname, host)) {
            throw new refusal_js_1.Refusal(403, 'The console answers only at the address that it printed.');
        }
        if (await (0, buffer_1.timingSafeEqual)(searchParams.get('token') ?? '', token)) {
            const cookie = (0, cookie_1.serialize)(COOKIE, session, { path, httpOnly: true, sameSite: 'Lax' });
            return (0, layout_js_1.redirect)(path, { 'set-cookie': cookie });
        }
        const presented = (0, cookie_1.parse)(headers.cookie ?? '', COOKIE)[COOKIE] ?? '';
        if (pathname === path && (await (0, buffer_1.timingSafeEqual)(presented, session)))
            return operator;
        throw new refusal_js_1.Refusal(401, 'Open the address that was printed when this console started.');
    }
    const mounted = (0, console_js_1.createConsole)({ store, consumers, authorize });
    const server = (0, node_http_1.createServer)(mounted.node);
    await (0, node_events_1.once)(server.listen(port, host), 'listening');
    const bound = server.address();
    const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
    return {
        url: `http://${(0, node_net_1.isIP)(reachable) === 6 ? `[${reachable}]` : reachable}:${bound.port}/?token=${token}`,
        async close() {
            server.close();
            server.closeAllConnections();
            await mounted.close();
        },
    };
}
/** In DNS rebinding another site points its own name here. It cannot do that with an IP address. */
function isOwnName(hostname, host) {
    const isAddress = (0, node_net_1.isIP)(hostname.replace(/^\[|\]$/g, '')) !== 0;
    return isAddress || hostname === 'localhost' || hostname === host.toLowerCase();
}
