"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.originOf = originOf;
exports.retryInFlow = retryInFlow;
exports.optionsOfCopy = optionsOfCopy;
const transport_js_1 = require("../../transport/transport.js");
const connection_js_1 = require("./connection.js");
const FAILURE_RULES = [
    'failParentOnFailure',
    'continueParentOnFailure',
    'ignoreDependencyOnFailure',
    'removeDependencyOnFailure',
];
function originOf({ id, timestamp, priority, parent, opts }) {
    return {
        id,
        timestamp,
        priority: priority || opts.priority || undefined,
        parent: parent?.id ? { id: parent.id, queue: parent.queueKey } : undefined,
        onFailure: FAILURE_RULES.find((rule) => opts[rule]),
    };
}
/**
 * Runs the failed job itself again if it is part of a flow, and says whether it did. A flow goes by
 * job ids: a copy would not have its children's results, and its parent would wait on for the original.
 */
async function retryInFlow(queue, { id, timestamp }) {
    const job = id === undefined ? undefined : await queue.getJob?.(id);
    if (job?.timestamp !== timestamp)
        return false;
    if (!job.parent && !Object.values(await job.getDependenciesCount()).some(Boolean))
        return false;
    const state = await job.getState();
    if (state === 'active') {
        throw new transport_js_1.TransportError('BROKER_UNAVAILABLE', `A worker still holds the job ${id}.`);
    }
    if (state === 'failed')
        await job.retry();
    return state !== 'completed' && state !== 'unknown';
}
/** The options for a copy. A parent that has stopped waiting is left out: a new child could fail it. */
async function optionsOfCopy(queue, origin) {
    const { priority, parent, onFailure } = origin;
    const [client] = (0, connection_js_1.clientsOf)(queue);
    const isWaiting = parent && (await client?.zscore(`${parent.queue}:waiting-children`, parent.id));
    return {
        ...(priority && { priority }),
        ...(isWaiting ? { parent, ...(onFailure && { [onFailure]: true }) } : {}),
    };
}
