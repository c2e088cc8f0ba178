"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.clientsOf = clientsOf;
exports.closeUnconnected = closeUnconnected;
exports.redisWatchdog = redisWatchdog;
exports.monitorLogin = monitorLogin;
exports.unlessLoginRefused = unlessLoginRefused;
// BullMQ waits for ever on a Redis that is silent or refuses the password. This ends both waits.
const node_events_1 = require("node:events");
const bullmq_1 = require("bullmq");
const clock_js_1 = require("../../../clock.js");
const deadline_js_1 = require("../../../deadline.js");
const transport_js_1 = require("../../../transport/transport.js");
const watchdog_js_1 = require("../../../transport/watchdog.js");
const worker_js_1 = require("../../../transport/worker.js");
function connectionsOf(queue) {
    const holder = queue;
    const { connection, blockingConnection } = holder.getBackend?.() ?? holder;
    return [connection, blockingConnection].flatMap((each) => each ?? []);
}
/** The main client comes first. BullMQ's public `client` gives it only once Redis has answered. */
function clientsOf(queue) {
    return connectionsOf(queue).flatMap(({ _client }) => _client ?? []);
}
/** Closes a worker that never connected. BullMQ 5 then emits an error, having dropped all listeners. */
async function closeUnconnected(worker) {
    await worker.close(true);
    for (const connection of connectionsOf(worker))
        connection.on('error', () => { });
}
/** On silence it destroys the sockets. ioredis then connects again, and repeats what was open. */
function redisWatchdog(queue, timing, report) {
    const { brokerTimeoutMs, clock } = timing;
    const clients = () => clientsOf(queue).flatMap((client) => client.nodes?.() ?? client);
    async function ping() {
        await bullmq_1.Job.fromId(queue, 'queue-contract-ping');
        // A worker's second connection blocks and cannot be asked, but may be stuck in its handshake.
        while (clients().some(({ status }) => status === 'connect')) {
            await (0, clock_js_1.sleep)(100, { clock, isBackground: true });
        }
    }
    function onSilence() {
        report?.(new Error(`Redis has not answered for ${brokerTimeoutMs} ms.`));
        for (const { stream } of clients())
            stream?.destroy();
    }
    return new watchdog_js_1.Watchdog(() => ({ answer: ping(), onSilence }), timing);
}
const LOGIN_REFUSAL = /^(NOAUTH|WRONGPASS|ERR invalid password)\b/;
/** For each queue, a controller that aborts when Redis refuses its login. */
const logins = new WeakMap();
/** The client reports a refused login only as an event, at each of its attempts to connect. */
function monitorLogin(queue) {
    if (logins.has(queue))
        return;
    logins.set(queue, (0, worker_js_1.controllerUnder)());
    queue.on?.(node_events_1.errorMonitor, (error) => {
        const code = LOGIN_REFUSAL.exec(error?.message)?.[0];
        if (!code)
            return;
        const problem = `Redis refused the user name or the password: ${code}.`;
        logins
            .get(queue)
            ?.abort(new transport_js_1.TransportError('BROKER_REJECTED', problem, { blamesMessage: false }));
    });
}
/** Makes a call, unless Redis has refused the login that `monitorLogin` watches, or then does. */
async function unlessLoginRefused(queue, call) {
    let login = logins.get(queue);
    if (!login || (login.signal.aborted && clientsOf(queue)[0]?.status === 'ready')) {
        login = (0, worker_js_1.controllerUnder)();
        logins.set(queue, login);
    }
    login.signal.throwIfAborted();
    return (0, deadline_js_1.unlessAborted)(call(), login.signal);
}
