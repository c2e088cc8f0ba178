"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.BLOCKED = void 0;
exports.requireConnection = requireConnection;
exports.isBlocked = isBlocked;
exports.amqpWatchdog = amqpWatchdog;
exports.sharing = sharing;
exports.siblingsOf = siblingsOf;
const deadline_js_1 = require("../../../deadline.js");
const watchdog_js_1 = require("../../../transport/watchdog.js");
function requireConnection(connection, what = 'The first argument') {
    if (typeof connection?.createConfirmChannel !== 'function') {
        throw new TypeError(`${what} must be a connection: await amqplib's \`connect\`.`);
    }
}
function socketOf(connection) {
    const insides = connection;
    return (insides._core?._model ?? insides).connection;
}
/** Under a memory or disk alarm, RabbitMQ stops reading from a connection that has published. */
function isBlocked(connection) {
    return socketOf(connection)?.blocked === true;
}
exports.BLOCKED = 'RabbitMQ has blocked the connection, because of a memory or disk alarm.';
/** On silence it fails the socket as the network would, which starts amqplib's recovery. */
function amqpWatchdog(connection, timing, report) {
    return new watchdog_js_1.Watchdog(() => {
        const socket = socketOf(connection);
        if (socket?.blocked) {
            report?.(new Error(exports.BLOCKED));
            return { answer: Promise.resolve(), onSilence() { } };
        }
        const ping = async () => (await connection.createChannel()).on('error', () => { }).close();
        return {
            answer: ping(),
            onSilence() {
                const silence = `RabbitMQ has not answered for ${timing.brokerTimeoutMs} ms.`;
                const error = new Error(socket?.blocked ? exports.BLOCKED : silence);
                report?.(error);
                // A blocked connection is sound. Older releases of amqplib do not say which this is.
                if (socket?.blocked === false)
                    socket.stream?.destroy(error);
            },
        };
    }, timing);
}
function sharing(connection) {
    return async () => ({ connection, release() { } });
}
/** Opens connections with the address and credentials of one that recovers. Others keep neither. */
function siblingsOf(connection, timing) {
    const open = connection._core?._openModel;
    if (!open)
        return undefined;
    const { brokerTimeoutMs, clock } = timing;
    const missed = () => new Error(`RabbitMQ has not answered for ${brokerTimeoutMs} ms.`);
    function release(sibling) {
        // A blocked or silent socket would otherwise keep the process alive.
        const destroy = () => socketOf(sibling)?.stream?.destroy();
        (0, deadline_js_1.withDeadline)(sibling.close(), brokerTimeoutMs, missed, clock).then(destroy, destroy);
    }
    return async () => {
        // Its faults also close its channel, and reach the caller that way.
        const opening = open().then((sibling) => sibling.on('error', () => { }));
        try {
            const sibling = await (0, deadline_js_1.withDeadline)(opening, brokerTimeoutMs, missed, clock);
            let isReleased = false;
            return {
                connection: sibling,
                release() {
                    if (!isReleased)
                        release(sibling);
                    isReleased = true;
                },
            };
        }
        catch (error) {
            opening.then(release, () => { });
            throw error;
        }
    };
}
