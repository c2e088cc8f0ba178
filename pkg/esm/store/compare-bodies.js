// Whether a corrected body is still the same job, for the same subject.
import { bindingOf } from '../boundary/contract/contract.js';
import { keyFields, readField, subjectField } from '../boundary/contract/fields.js';
import { unwrapEnvelope } from '../boundary/envelope.js';
import { decodeJob, identifyRefused } from '../boundary/identity.js';
import { keyOf } from './job-key.js';
import { jobKey } from './keys.js';
/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
export function compareBodies(original, corrected, route, outer, hasRun) {
    const { body, delivery } = open(corrected, route, outer);
    const job = decodeJob(body, route.contract);
    if (!job.ok)
        throw job.error;
    const key = keyOf(delivery, route, job.key, () => job.sent);
    const before = readOriginal(original, route, outer, hasRun);
    const keyChange = route.key
        ? changeInKeyFunction(before, { sent: job.sent, delivery }, route)
        : changeInKeyFields(before, job, route);
    return { job, key, change: keyChange ?? changeInSubject(before, job, route) };
}
function open(bytes, { envelope }, outer) {
    const { body, type = outer.type, id = outer.messageId } = unwrapEnvelope(bytes, envelope);
    return { body, delivery: { ...outer, type, messageId: id } };
}
function unlessUnreadable(read) {
    try {
        return read();
    }
    catch {
        return undefined;
    }
}
function readOriginal(bytes, route, outer, hasRun) {
    // Its fault may be that it came without the envelope.
    const { body = bytes, delivery = outer } = unlessUnreadable(() => open(bytes, route, outer)) ?? {};
    const sent = unlessUnreadable(() => JSON.parse(new TextDecoder().decode(body)));
    const decoded = decodeJob(body, route.contract);
    const faults = decoded.ok ? [] : decoded.error.issues.map(({ path }) => `${path}/`);
    function mayChange(field) {
        const pointer = field.startsWith('/')
            ? field
            : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
        const isAtFault = faults.some((path) => path.startsWith(`${pointer}/`));
        return !hasRun && (isAtFault || readField(sent, field) === undefined);
    }
    return { ...identifyRefused(body, route.contract), sent, delivery, mayChange };
}
function changeInKeyFields(before, job, route) {
    const hashOf = (value) => unlessUnreadable(() => jobKey('', [value]).toString('hex'));
    const changed = keyFields(bindingOf(route.contract).settings, before.version)?.find((field, i) => hashOf(readField(before.sent, field)) !== hashOf(job.key?.[i]) && !before.mayChange(field));
    if (changed === undefined)
        return undefined;
    return { code: 'KEY_CHANGED', message: `${changed} is part of the job's key, and must stay.` };
}
/** There is no telling which fields it reads, so a key that it could make must stay. */
function changeInKeyFunction(before, after, route) {
    const [first, second] = [before, after].map(({ sent, delivery }) => unlessUnreadable(() => keyOf({ ...delivery, jobKey: undefined }, route, undefined, () => sent)));
    if (!first || second?.equals(first))
        return undefined;
    return { code: 'KEY_CHANGED', message: "What the consumer's `key` reads must stay as it is." };
}
function changeInSubject(before, job, route) {
    const field = subjectField(bindingOf(route.contract).settings, before.version);
    const [subject] = job.subjects;
    const isKept = subject === undefined
        ? before.subjects.length === 0
        : before.subjects.map(String).includes(String(subject));
    if (field === undefined || isKept || before.mayChange(field))
        return undefined;
    return { code: 'SUBJECT_CHANGED', message: `${field} is the job's subject, and must stay.` };
}
