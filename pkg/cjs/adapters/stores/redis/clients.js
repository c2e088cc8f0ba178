"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.driverOf = driverOf;
// What differs between ioredis and node-redis. Neither is imported: each is known by its methods.
const node_events_1 = require("node:events");
const promises_1 = require("node:timers/promises");
function driverOf(client) {
    if (typeof client === 'object' && client !== null) {
        if ('callBuffer' in client && 'status' in client)
            return ioredisDriver(client);
        if ('withCommandOptions' in client)
            return nodeRedisDriver(client);
    }
    throw new TypeError('redisStore takes a client or a cluster of ioredis, or of node-redis 5 or later: not a URL, options or a promise.');
}
function ioredisDriver(client) {
    const evaluate = (on, { by, script, keys, args }) => on[by === 'sha' ? 'evalshaBuffer' : 'evalBuffer'](script, keys.length, ...keys, ...args);
    return {
        evaluate: (call) => evaluate(client, call),
        async evaluateAndWait(call, waitMs) {
            const answers = await evaluate(client.pipeline(), call).wait(1, waitMs).exec();
            return answers.map(([error, reply]) => {
                if (error)
                    throw error;
                return reply;
            });
        },
        links: () => (client.nodes?.('master') ?? [client]).map((node) => ({
            ping: () => node.ping(),
            reconnect: () => node.stream?.destroy(),
        })),
        onConnectionError(listener) {
            client.on(node_events_1.errorMonitor, listener);
            client.on('node error', listener);
        },
    };
}
/** RESP marks a string with `$`, and node-redis names a type by its mark. */
const STRINGS_AS_BUFFERS = { ['$'.charCodeAt(0)]: Buffer };
function nodeRedisDriver(client) {
    // The store has a deadline of its own, and the client's would cost a timer and a signal a call.
    const binary = client.withCommandOptions({ typeMapping: STRINGS_AS_BUFFERS, timeout: undefined });
    const links = () => (client.masters?.flatMap((master) => master.client ?? []) ?? [client]).map(nodeRedisLink);
    // A link follows its client's events, and so is made before it is needed.
    links();
    const evaluate = ({ by, script, keys, args }) => binary[by === 'sha' ? 'evalSha' : 'eval'](script, { keys, arguments: args });
    return {
        evaluate,
        async evaluateAndWait(call, waitMs) {
            const route = client.masters ? [call.keys[0], false] : [];
            const replies = [evaluate(call), binary.sendCommand(...route, ['WAIT', '1', String(waitMs)])];
            // On a replica both fail, and the script's error is the one that says why.
            await Promise.allSettled(replies);
            return [await replies[0], await replies[1]];
        },
        links,
        onConnectionError(listener) {
            client.on(node_events_1.errorMonitor, listener);
            client.on('node-error', listener);
        },
    };
}
const nodeRedisLinks = new WeakMap();
/**
 * node-redis hides its socket, so the whole client is closed and opened. That is not done while it
 * waits to try again by itself, or it would end with two sockets.
 */
function nodeRedisLink(client) {
    const known = nodeRedisLinks.get(client);
    if (known)
        return known;
    let hasSocket = client.isReady === true;
    client.on('connect', () => {
        hasSocket = true;
    });
    client.on(node_events_1.errorMonitor, () => {
        hasSocket = client.isReady === true;
    });
    async function reopen() {
        hasSocket = false;
        await client.destroy();
        // A handshake that was under way must first find the client closed.
        await (0, promises_1.setImmediate)();
        // The client reports a failure to connect as an `error` event too.
        client.connect().catch(() => { });
    }
    const link = {
        ping: () => client.withCommandOptions({ timeout: undefined }).ping(),
        reconnect: () => client.isOpen && hasSocket && reopen().catch(() => { }),
    };
    nodeRedisLinks.set(client, link);
    return link;
}
