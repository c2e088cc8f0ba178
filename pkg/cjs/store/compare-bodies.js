"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.compareBodies = compareBodies;
// Whether a corrected body is still the same job, for the same subject.
const node_util_1 = require("node:util");
const contract_js_1 = require("../boundary/contract/contract.js");
const fields_js_1 = require("../boundary/contract/fields.js");
const envelope_js_1 = require("../boundary/envelope.js");
const identity_js_1 = require("../boundary/identity.js");
const job_key_js_1 = require("./job-key.js");
/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
function compareBodies(original, corrected, route, outer, hasRun) {
    const { body, delivery } = open(corrected, route, outer);
    const job = (0, identity_js_1.decodeJob)(body, route.contract);
    if (!job.ok)
        throw job.error;
    const after = { body, identity: job.identity, delivery };
    const key = (0, job_key_js_1.keyOf)(delivery, route, { ...after, contract: route.contract });
    const before = readOriginal(original, route, outer, hasRun);
    const keyChange = (route.key ? changeInKeyFunction : changeInKeyFields)(before, after, route);
    return { job, key, change: keyChange ?? changeInSubject(before, after, route) };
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
    const decoded = (0, identity_js_1.decodeJob)(body, route.contract);
    const faults = decoded.ok ? [] : decoded.error.issues.map(({ path }) => `${path}/`);
    function mayChange(field) {
        const pointer = field.startsWith('/')
            ? field
            : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
        const isAtFault = faults.some((path) => path.startsWith(`${pointer}/`));
        return !hasRun && (isAtFault || decoded.identity.missing.includes(field));
    }
    return { body, identity: decoded.identity, delivery, mayChange };
}
function changeInKeyFields(before, after, route) {
    const { version, key } = before.identity;
    const changed = (0, fields_js_1.keyFields)((0, contract_js_1.bindingOf)(route.contract).settings, version)?.find((field, at) => {
        // The dates of a refused message are as they were spelled.
        const spellings = [after.identity.key, after.identity.spelledKey ?? after.identity.key];
        const isKept = spellings.some((values) => (0, node_util_1.isDeepStrictEqual)(values[at], key[at]));
        return !isKept && !before.mayChange(field);
    });
    if (changed === undefined)
        return undefined;
    return { code: 'KEY_CHANGED', message: `${changed} is part of the job's key, and must stay.` };
}
/** There is no telling which fields it reads, so a key that it could make must stay. */
function changeInKeyFunction(before, after, route) {
    const { contract } = route;
    const [first, second] = [before, after].map(({ delivery, ...message }) => unlessUnreadable(() => (0, job_key_js_1.keyOf)({ ...delivery, jobKey: undefined }, route, { ...message, contract })));
    if (!first || second === first)
        return undefined;
    return { code: 'KEY_CHANGED', message: "What the consumer's `key` reads must stay as it is." };
}
function changeInSubject(before, after, route) {
    const { version, subjects } = before.identity;
    const field = (0, fields_js_1.subjectField)((0, contract_js_1.bindingOf)(route.contract).settings, version);
    const [subject] = after.identity.subjects;
    const isKept = subject === undefined ? subjects.length === 0 : subjects.map(String).includes(String(subject));
    if (field === undefined || isKept || before.mayChange(field))
        return undefined;
    return { code: 'SUBJECT_CHANGED', message: `${field} is the job's subject, and must stay.` };
}
