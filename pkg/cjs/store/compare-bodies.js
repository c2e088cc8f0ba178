"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.compareBodies = compareBodies;
// Whether a corrected body is still the same job, for the same subject.
const contract_js_1 = require("../boundary/contract/contract.js");
const fields_js_1 = require("../boundary/contract/fields.js");
const envelope_js_1 = require("../boundary/envelope.js");
const identity_js_1 = require("../boundary/identity.js");
const job_key_js_1 = require("./job-key.js");
const keys_js_1 = require("./keys.js");
/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
function compareBodies(original, corrected, route, outer, hasRun) {
    const { body, delivery } = open(corrected, route, outer);
    const job = (0, identity_js_1.decodeJob)(body, route.contract);
    if (!job.ok)
        throw job.error;
    const key = (0, job_key_js_1.keyOf)(delivery, route, job.key, () => job.sent);
    const before = readOriginal(original, route, outer, hasRun);
    const keyChange = route.key
        ? changeInKeyFunction(before, { sent: job.sent, delivery }, route)
        : changeInKeyFields(before, job, route);
    return { job, key, change: keyChange ?? changeInSubject(before, job, route) };
}
function open(bytes, { envelope }, outer) {
    const { body, type = outer.type, id = outer.messageId } = (0, envelope_js_1.unwrapEnvelope)(bytes, envelope);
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
    const decoded = (0, identity_js_1.decodeJob)(body, route.contract);
    const faults = decoded.ok ? [] : decoded.error.issues.map(({ path }) => `${path}/`);
    function mayChange(field) {
        const pointer = field.startsWith('/')
            ? field
            : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
        const isAtFault = faults.some((path) => path.startsWith(`${pointer}/`));
        return !hasRun && (isAtFault || (0, fields_js_1.readField)(sent, field) === undefined);
    }
    return { ...(0, identity_js_1.identifyRefused)(body, route.contract), sent, delivery, mayChange };
}
function changeInKeyFields(before, job, route) {
    const hashOf = (value) => unlessUnreadable(() => (0, keys_js_1.jobKey)('', [value]).toString('hex'));
    const changed = (0, fields_js_1.keyFields)((0, contract_js_1.bindingOf)(route.contract).settings, before.version)?.find((field, i) => hashOf((0, fields_js_1.readField)(before.sent, field)) !== hashOf(job.key?.[i]) && !before.mayChange(field));
    if (changed === undefined)
        return undefined;
    return { code: 'KEY_CHANGED', message: `${changed} is part of the job's key, and must stay.` };
}
/** There is no telling which fields it reads, so a key that it could make must stay. */
function changeInKeyFunction(before, after, route) {
    const [first, second] = [before, after].map(({ sent, delivery }) => unlessUnreadable(() => (0, job_key_js_1.keyOf)({ ...delivery, jobKey: undefined }, route, undefined, () => sent)));
    if (!first || second?.equals(first))
        return undefined;
    return { code: 'KEY_CHANGED', message: "What the consumer's `key` reads must stay as it is." };
}
function changeInSubject(before, job, route) {
    const field = (0, fields_js_1.subjectField)((0, contract_js_1.bindingOf)(route.contract).settings, before.version);
    const [subject] = job.subjects;
    const isKept = subject === undefined
        ? before.subjects.length === 0
        : before.subjects.map(String).includes(String(subject));
    if (field === undefined || isKept || before.mayChange(field))
        return undefined;
    return { code: 'SUBJECT_CHANGED', message: `${field} is the job's subject, and must stay.` };
}
