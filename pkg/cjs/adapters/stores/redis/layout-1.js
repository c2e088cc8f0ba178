"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isOfLayout = exports.READS_LAYOUT_1 = void 0;
exports.toJob = toJob;
exports.toStep = toStep;
exports.toLetter = toLetter;
exports.leftOversOf = leftOversOf;
exports.toEvent = toEvent;
const stored_js_1 = require("../../../store/stored.js");
/** A map's first byte is above 127, and no later record starts so. */
exports.READS_LAYOUT_1 = `
  local function isOfLayout1(record) return record:byte(1) > 127 end

  -- \`complete\` adds what that layout kept outside the record.
  local function asText(record, complete)
    if not record or not isOfLayout1(record) then return record end
    local value = cmsgpack.unpack(record)
    if complete then complete(value) end
    return cjson.encode(value)
  end`;
const isOfLayout = (text) => text.startsWith('{');
exports.isOfLayout = isOfLayout;
const unsealed = (json) => JSON.parse(json ?? 'null') ?? undefined;
/** Lua writes an empty list as `{}`. */
const itemsOf = (list) => (Array.isArray(list) ? list : []);
function toJob(key, text) {
    const { contract, version, identifiers, contentHashes, subjects, letterId, ...job } = JSON.parse(text);
    const message = {
        contract: unsealed(contract),
        version: unsealed(version),
        contentHashes: itemsOf(contentHashes).map((hash) => Buffer.from(hash, 'base64url').toString('hex')),
        subjectHashes: itemsOf(subjects),
        identifiers: unsealed(identifiers) ?? {},
    };
    const defaults = { deferrals: 0, takeovers: 0, createdAt: job.openedAt };
    return { ...defaults, ...job, key, revision: 0, deadLetterId: letterId, message };
}
function toStep(name, text) {
    const { openCalls = {}, ...step } = JSON.parse(text);
    return { ...step, name, openCalls: Object.keys(openCalls) };
}
function toLetter(text) {
    const { cause, diagnosis, personal, subjects, addedSubjects, resend, ...letter } = JSON.parse(text);
    return {
        ...{ identifiers: {}, isUncertain: false, isCorrected: false, revision: 0 },
        ...letter,
        ...unsealed(diagnosis),
        ...unsealed(personal),
        version: unsealed(cause.version),
        type: unsealed(cause.type),
        resend: unsealed(resend),
        isOwnerless: itemsOf(subjects).length === 0 && letter.state !== 'erased',
        subjectHashes: [...new Set([...itemsOf(subjects), ...itemsOf(addedSubjects)])],
        trails: itemsOf(letter.trails),
    };
}
/** What that layout kept of a letter and this one does not. */
function leftOversOf({ id, jobKey }) {
    return [
        ['HDEL', `letter:${id}`, 'resend'],
        ['ZREM', 'letters:by-last-seen', id],
        ['ZREM', `letters:open-of-job:${jobKey}`, id],
    ];
}
function toEvent(text) {
    const { at, facts, messageId, resolution, ...rest } = JSON.parse(text);
    const told = { ...unsealed(facts), ...unsealed(resolution), messageId: unsealed(messageId) };
    return (0, stored_js_1.compact)({ at: new Date(at), ...told, ...rest });
}
