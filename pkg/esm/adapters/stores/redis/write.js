// Turns changes into the orders that the script in write-script.ts carries out.
import { randomUUID } from 'node:crypto';
import { OUTCOME_EVENTS } from '../../../store/outcomes.js';
import { isUnfinished, } from '../../../store/stored.js';
import { toStoreError } from './failures.js';
import { leftOversOf } from './layout-1.js';
import { causesOf, indexesOf } from './letter-indexes.js';
import { eventText, jobText, letterText, stepText } from './records.js';
import { NO_ROOM, WRITE, WRITTEN } from './write-script.js';
export function write(redis, changes) {
    const bytes = [];
    let [hashes, tombstones, needsReceipt] = ['', '', false];
    for (const { job, letter, unlessErased } of changes) {
        for (const hash of unlessErased?.lettersAt?.hashes ?? [])
            hashes += ` ${hash}`;
        for (const hash of unlessErased?.tombstones ?? [])
            tombstones += ` ${hash}`;
        // Any other change is known again by its job's token.
        needsReceipt ||= letter !== undefined || !job?.after;
    }
    const orders = changes.map((change) => orderOf(change, bytes));
    return send(redis, orders, { bytes, hashes, tombstones, needsReceipt });
}
export async function send(redis, all, { bytes = [], hashes = '', tombstones = '', needsReceipt = true } = {}) {
    const kinds = [];
    let fields = '';
    const orders = all.map((order) => {
        fields += order.fields;
        return kinds.findIndex((kind) => isSameKind(kind, order.kind)) + 1 || kinds.push(order.kind);
    });
    const receipt = needsReceipt ? randomUUID() : undefined;
    const given = {
        kinds,
        orders,
        hashes,
        tombstones,
        receipt,
        mayGrow: kinds.some(({ grows }) => grows),
    };
    const [time, results] = (await redis.write(WRITE, given, [...bytes, fields])).split(' ');
    const now = Number(time);
    return orders.map((_, at) => {
        if (results[at] === NO_ROOM)
            return Promise.reject(toStoreError(new Error('OOM')));
        return results[at] === WRITTEN ? now : undefined;
    });
}
function isSameKind(one, other) {
    for (const name in one)
        if (one[name] !== other[name])
            return false;
    return true;
}
const OUTCOMES = new Set(OUTCOME_EVENTS);
export function callsOf({ kind }) {
    kind.calls ??= [];
    return kind.calls;
}
function orderOf(change, bytes) {
    const { job, step, letter, event, forgets } = change;
    const order = orderOfJob(job?.before, job?.after ?? job?.before);
    const { kind } = order;
    const key = (job?.before ?? job?.after)?.key;
    kind.unlessErased = change.unlessErased && true;
    kind.grows = forgets ? undefined : kind.isNew;
    if (!job)
        kind.trail = event?.jobKey ?? `letter-${(letter?.before ?? letter?.after)?.id}`;
    if (step) {
        kind.step = step.name;
        order.fields += `${stepText(step)}\t`;
    }
    if (event) {
        kind.consumer ??= event.consumer;
        kind.hasEvent = true;
        kind.outcome = OUTCOMES.has(event.event) ? event.event : undefined;
        kind.version = event.version?.toString();
        order.fields += `${eventText(event)}\t`;
    }
    if (forgets === 'job') {
        kind.forget = [{ trail: key }];
        callsOf(order).push(['UNLINK', `steps:${key}`]);
    }
    if (letter)
        addLetter(order, letter, change, bytes);
    return order;
}
/** Without `after` the job leaves its indexes. If that is `before` itself, it is only checked. */
export function orderOfJob(before, after) {
    const job = before ?? after;
    const written = after === before ? undefined : after;
    const isMoved = after?.state !== before?.state;
    const due = written && isUnfinished(written) ? written.dueAt : undefined;
    // All have the same members, by which they are compared.
    const kind = {
        consumer: job?.consumer,
        isNew: before ? undefined : job && true,
        unlessErased: undefined,
        grows: undefined,
        hasJob: written && true,
        hasSubject: undefined,
        from: isMoved ? before?.state : undefined,
        to: isMoved ? after?.state : undefined,
        dueAt: typeof due === 'number' && due !== before?.dueAt ? due : undefined,
        dueIn: typeof due === 'object' ? due.afterMs : undefined,
        isNoLongerDue: (isMoved && due === undefined && before && isUnfinished(before)) || undefined,
        step: undefined,
        hasEvent: undefined,
        outcome: undefined,
        version: undefined,
        trail: undefined,
        calls: undefined,
    };
    const order = { kind, fields: job ? `${job.key}\t` : '' };
    if (before)
        order.fields += `${before.revision}\t`;
    if (written)
        order.fields += `${jobText(written)}\t`;
    if (job && after?.message !== before?.message) {
        moveSubjects(order, job.key, before?.message.subjectHashes, after?.message.subjectHashes);
    }
    return order;
}
function moveSubjects(order, key, had = [], has = []) {
    for (const subject of has) {
        if (had.includes(subject))
            continue;
        // An empty record is its time alone.
        if (order.kind.hasSubject)
            callsOf(order).push(['ZADD', `jobs:of:${subject}`, [''], key]);
        else
            order.fields += `${subject}\t`;
        order.kind.hasSubject = true;
    }
    for (const subject of had)
        if (!has.includes(subject))
            callsOf(order).push(['ZREM', `jobs:of:${subject}`, key]);
}
function addLetter(order, letter, change, bytes) {
    const { before, after, content, correctedBody = content?.correctedBody } = letter;
    const { id, hash, reason, consumer, trails = [] } = (before ?? after);
    const [key, address, field] = [`letter:${id}`, `letters:hashed:${hash}`, `${reason} ${consumer}`];
    const [{ kind }, calls] = [order, callsOf(order)];
    kind.letter = { id, was: String(before?.revision ?? ''), address, field };
    kind.grows ||= correctedBody !== undefined || (!before && !change.job?.after);
    if (change.forgets === 'letter') {
        kind.forget = trails.map((trail) => ({ trail, letterId: id, isRemoved: !after }));
    }
    if (after) {
        const trail = change.event ? [kind.trail ?? change.event.jobKey] : [];
        calls.push([
            'HSET',
            key,
            'record',
            [letterText({ ...after, trails: [...new Set([...trails, ...trail])] })],
        ]);
        if (!before)
            calls.push(['HSET', address, field, id]);
    }
    else
        calls.push(['UNLINK', key], ['HDEL', address, field]);
    if (content)
        calls.push(['HDEL', key, 'body', 'correctedBody', 'failure']);
    if (content?.body) {
        const failure = JSON.stringify({ errorMessage: content.errorMessage, stack: content.stack });
        calls.push(['HSET', key, 'body', bytes.push(content.body) - 1, 'failure', failure]);
    }
    if (correctedBody)
        calls.push(['HSET', key, 'correctedBody', bytes.push(correctedBody) - 1]);
    if (before?.revision === 0)
        calls.push(...leftOversOf(before));
    const [had, has] = [indexesOf(before), indexesOf(after)];
    for (const index of had)
        if (!has.includes(index))
            calls.push(['ZREM', index, id]);
    for (const index of has)
        if (!had.includes(index))
            calls.push(['ZADD', index, id, id]);
    for (const { list, name } of causesOf(after))
        calls.push(['ZADD', list, '0', name]);
    kind.leftCauses = causesOf(before);
}
