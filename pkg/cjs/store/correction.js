"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.CorrectionError = void 0;
exports.correct = correct;
// A redrive with another body, which must run as the job that the dead letter stands for.
const body_js_1 = require("../boundary/body.js");
const envelope_js_1 = require("../boundary/envelope.js");
const brand_js_1 = require("../brand.js");
const action_js_1 = require("./action.js");
const commands_js_1 = require("./commands.js");
const compare_bodies_js_1 = require("./compare-bodies.js");
const dead_letters_js_1 = require("./dead-letters.js");
const history_js_1 = require("./history.js");
const job_key_js_1 = require("./job-key.js");
const keys_js_1 = require("./keys.js");
const redrive_js_1 = require("./redrive.js");
/** Why a corrected body was not sent. Its message holds no value from the payload. */
class CorrectionError extends Error {
    constructor(code, message) {
        super(message);
        this.code = code;
    }
}
exports.CorrectionError = CorrectionError;
(0, brand_js_1.shareAcrossCopies)(CorrectionError, 'CorrectionError');
async function correct(desk, id, correction) {
    const { body: given, consumer, contract, envelope, to, ...rest } = { ...correction };
    const action = (0, action_js_1.actionOf)(rest, 'correct');
    const body = (0, body_js_1.bytesOf)(given);
    if (!body)
        throw new TypeError('body must be a Uint8Array, an ArrayBuffer or a string.');
    if (body.length > commands_js_1.MAX_KEPT_BYTES)
        throw new TypeError('body must be at most 16 MiB.');
    const letter = await (0, dead_letters_js_1.show)(desk, id, { body: true });
    if (letter?.state !== 'open' || !letter.body)
        throw notOpen(id, letter);
    if (letter.uncertainSteps.length > 0) {
        const steps = letter.uncertainSteps.join(', ');
        throw new CorrectionError('UNCERTAIN_STEP', `Resolve the uncertain step first: ${steps}.`);
    }
    const { resend = {}, messageId } = (await desk.letter(letter.id)) ?? {};
    const delivery = { type: resend.type, jobKey: resend.jobKey, messageId };
    const route = routeFor(letter, body, delivery, correction);
    const isItsJob = (job) => wasClaimed(job) && job?.deadLetterId === letter.id;
    const known = letter.jobKey ? await (0, history_js_1.history)(desk, letter.jobKey) : undefined;
    const { job, key, change } = (0, compare_bodies_js_1.compareBodies)(letter.body, body, route, delivery, isItsJob(known));
    if (change)
        throw new CorrectionError(change.code, change.message);
    if (!isItsJob(known))
        checkKeyIsFree(await (0, history_js_1.history)(desk, key), letter);
    else if (key !== letter.jobKey) {
        throw new CorrectionError('KEY_CHANGED', "By this contract, the body has another job's key.");
    }
    const subjectHashes = job.identity.subjects.map(keys_js_1.subjectHash);
    const command = {
        type: 'correct',
        actor: action.actor,
        id: letter.id,
        body,
        key,
        // A key function may read the message's id, which a redrive does not keep.
        resend: route.key ? { ...resend, jobKey: (0, job_key_js_1.keyToCarry)(key, route.name) } : resend,
        subjectHashes,
        tombstones: subjectHashes.map(keys_js_1.tombstoneOf),
        version: job.identity.version,
        contentHash: (0, keys_js_1.sha256)(job.content),
        comparableHash: (0, keys_js_1.sha256)(job.comparable),
    };
    if (action.isDryRun)
        return refuseIfErased(desk, command);
    await (0, redrive_js_1.sendingTo)(to, desk.clock, async (send) => {
        await record(desk, command);
        const obstacle = await (0, redrive_js_1.redriveOne)(desk, letter, send, action.actor, 0);
        if (!obstacle)
            return;
        if (obstacle.reason !== 'REFUSED_BY_BROKER')
            throw notOpen(id, await (0, dead_letters_js_1.show)(desk, id));
        throw new CorrectionError(obstacle.reason, `The broker refused it. ${obstacle.detail}`);
    });
}
async function refuseIfErased({ ledger }, { tombstones }) {
    if ((await ledger.read({ tombstones })).erasedAt === undefined)
        return;
    throw new CorrectionError('ERASED', 'Its subject has been erased.');
}
/** An erasure that runs at the same time either finds the corrected letter, or is found here. */
async function record(desk, command) {
    const { id, actor } = command;
    const isCorrected = await desk.ledger.run(command);
    await refuseIfErased(desk, command).catch(async (error) => {
        if (isCorrected && error instanceof CorrectionError) {
            await desk.ledger.run({ type: 'eraseLetter', id, actor });
        }
        throw error;
    });
    if (!isCorrected)
        throw notOpen(id, await (0, dead_letters_js_1.show)(desk, id));
}
function notOpen(id, letter) {
    const text = letter ? `Dead letter ${id} was ${letter.state}.` : `There is no dead letter ${id}.`;
    return new CorrectionError('NOT_OPEN', text);
}
function routeFor(letter, body, delivery, { consumer, contract, envelope }) {
    const wrongConsumer = (text) => new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
    if (contract && !consumer) {
        const hasKey = contract.idempotencyKey || delivery.jobKey;
        if (!hasKey || letter.reason === 'UNKNOWN_TYPE' || letter.reason === 'INVALID_KEY') {
            throw wrongConsumer('needs its consumer or router, since a contract cannot tell its key');
        }
        const layers = (0, envelope_js_1.checkEnvelope)(envelope ?? []);
        return { name: letter.consumer, contract: contract, envelope: layers };
    }
    const findRoute = Object(consumer)['~findRoute'];
    if (!findRoute || contract || envelope) {
        throw new TypeError('correct needs either a consumer, from createConsumer() or createRouter(), or a contract and any envelope.');
    }
    const route = findRoute(body, delivery);
    if (letter.consumer === route.name || letter.consumer === consumer?.name)
        return route;
    throw wrongConsumer(`belongs to '${letter.consumer}', but this would go to '${route.name}'`);
}
/** A message that was only ever refused has a history too. */
function wasClaimed(job) {
    return job?.events.some(({ event }) => event === 'claimed') ?? false;
}
function checkKeyIsFree(job, { id }) {
    if (job?.state === 'erased')
        throw new CorrectionError('ERASED', 'Its job has been erased.');
    const advice = 'Discard this dead letter, or publish a new job under another key.';
    if (wasClaimed(job)) {
        throw new CorrectionError('KEY_TAKEN', `A job with this key is ${job?.state}. ${advice}`);
    }
    const last = job?.events.at(-1);
    if (last?.event === 'redriven' && last.deadLetterId !== id) {
        const text = `Dead letter ${last.deadLetterId} has this key, and is on its way. ${advice}`;
        throw new CorrectionError('KEY_TAKEN', text);
    }
}
