import { isUncertain, NOW } from '../stored.js';
import { bytesOf, confirm, jobUnder, lacks, lacksJob, revise, textOf, } from './decision.js';
const GO = { found: 'go' };
/** Opens the call, unless the step is done, or has one open from over `retryWithinMs` ago. */
export function beginStep(known, command) {
    const { lease, call, retryWithinMs } = command;
    const lacking = lacksJob(known, lease.key, true);
    if (lacking)
        return lacking;
    const job = jobUnder(known, lease);
    if (job?.state !== 'running')
        return { answer: { found: 'lease-lost' } };
    const step = known.steps?.get(call.step);
    if (step?.finishedAt !== undefined) {
        return { answer: { found: 'done', result: bytesOf(step.result) }, change: confirm(job) };
    }
    if (step?.openCalls.includes(call.id))
        return { answer: GO, change: confirm(job) };
    let opened = { name: call.step, openCalls: [call.id], startedAt: NOW };
    if (step && isUncertain(step)) {
        if (known.now === undefined)
            return { needs: {} };
        const mayRepeat = retryWithinMs > 0 && known.now < step.startedAt + retryWithinMs;
        if (!mayRepeat)
            return { answer: { found: 'uncertain' } };
        opened = { ...step, openCalls: [...step.openCalls, call.id] };
    }
    return { answer: GO, change: { job: revise(job, {}), step: opened } };
}
/**
 * Records a call's result, or that it had no effect. That needs no lease: it is true whoever holds
 * the job now. The first result stands, and the step's other calls stay open until there is one.
 */
export function endStep(known, command) {
    const { key, call } = command;
    const lacking = lacksJob(known, key, true);
    if (lacking)
        return lacking;
    const { job } = known;
    const step = known.steps?.get(call.step);
    if (!job || !step)
        return { answer: undefined };
    if (step.finishedAt !== undefined)
        return { answer: undefined, change: confirm(job) };
    const ended = command.type === 'finishStep'
        ? { ...step, openCalls: [], finishedAt: NOW, result: textOf(command.result) }
        : { ...step, openCalls: step.openCalls.filter((id) => id !== call.id) };
    const { deadLetterId: letterId } = job;
    return ((letterId === undefined ? undefined : lacks(known, { letterId })) ?? {
        answer: undefined,
        change: withStep(known, job, ended),
    });
}
/** A call may end after its job was dead-lettered for it, and the letter must then say so. */
export function withStep(known, job, step) {
    const change = { job: revise(job, {}), step };
    const letter = known.letters?.find(({ id }) => id === job.deadLetterId);
    if (!letter)
        return change;
    const others = [...(known.steps?.values() ?? [])].filter(({ name }) => name !== step.name);
    const after = { ...letter, isUncertain: [step, ...others].some(isUncertain) };
    return { ...change, letter: { before: letter, after } };
}
