"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.beginStep = beginStep;
exports.endStep = endStep;
exports.withStep = withStep;
const stored_js_1 = require("../stored.js");
const decision_js_1 = require("./decision.js");
const GO = { found: 'go' };
/** Opens the call, unless the step is done, or has one open from over `retryWithinMs` ago. */
function beginStep(known, command) {
    const { lease, call, retryWithinMs } = command;
    const lacking = (0, decision_js_1.lacksJob)(known, lease.key, true);
    if (lacking)
        return lacking;
    const job = (0, decision_js_1.jobUnder)(known, lease);
    if (job?.state !== 'running')
        return { answer: { found: 'lease-lost' } };
    const step = known.steps?.get(call.step);
    if (step?.finishedAt !== undefined) {
        return { answer: { found: 'done', result: (0, decision_js_1.bytesOf)(step.result) }, change: (0, decision_js_1.confirm)(job) };
    }
    if (step?.openCalls.includes(call.id))
        return { answer: GO, change: (0, decision_js_1.confirm)(job) };
    let opened = { name: call.step, openCalls: [call.id], startedAt: stored_js_1.NOW };
    if (step && (0, stored_js_1.isUncertain)(step)) {
        if (known.now === undefined)
            return { needs: {} };
        const mayRepeat = retryWithinMs > 0 && known.now < step.startedAt + retryWithinMs;
        if (!mayRepeat)
            return { answer: { found: 'uncertain' } };
        opened = { ...step, openCalls: [...step.openCalls, call.id] };
    }
    return { answer: GO, change: { job: (0, decision_js_1.revise)(job, {}), step: opened } };
}
/**
 * Records a call's result, or that it had no effect. That needs no lease: it is true whoever holds
 * the job now. The first result stands, and the step's other calls stay open until there is one.
 */
function endStep(known, command) {
    const { key, call } = command;
    const lacking = (0, decision_js_1.lacksJob)(known, key, true);
    if (lacking)
        return lacking;
    const { job } = known;
    const step = known.steps?.get(call.step);
    if (!job || !step)
        return { answer: undefined };
    if (step.finishedAt !== undefined)
        return { answer: undefined, change: (0, decision_js_1.confirm)(job) };
    const ended = command.type === 'finishStep'
        ? { ...step, openCalls: [], finishedAt: stored_js_1.NOW, result: (0, decision_js_1.textOf)(command.result) }
        : { ...step, openCalls: step.openCalls.filter((id) => id !== call.id) };
    const { deadLetterId: letterId } = job;
    return ((letterId === undefined ? undefined : (0, decision_js_1.lacks)(known, { letterId })) ?? {
        answer: undefined,
        change: withStep(known, job, ended),
    });
}
/** A call may end after its job was dead-lettered for it, and the letter must then say so. */
function withStep(known, job, step) {
    const change = { job: (0, decision_js_1.revise)(job, {}), step };
    const letter = known.letters?.find(({ id }) => id === job.deadLetterId);
    if (!letter)
        return change;
    const others = [...(known.steps?.values() ?? [])].filter(({ name }) => name !== step.name);
    const after = { ...letter, isUncertain: [step, ...others].some(stored_js_1.isUncertain) };
    return { ...change, letter: { before: letter, after } };
}
