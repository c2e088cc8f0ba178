"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.causeIn = causeIn;
exports.causesOf = causesOf;
exports.causeNamed = causeNamed;
exports.indexesOf = indexesOf;
// The sorted sets of ids that a dead letter is in.
const node_crypto_1 = require("node:crypto");
const cause_js_1 = require("../../../store/cause.js");
/** Letters are indexed by cause within each of their classes. */
function classesOf(letter) {
    if (!letter)
        return [];
    return letter.state === 'open' && letter.isUncertain ? ['open', 'uncertain'] : [letter.state];
}
/** `list` holds the names of the causes that have letters in the class, and `index` their ids. */
function causeIn(letterClass, name) {
    const index = `letters:cause:${letterClass}:${(0, node_crypto_1.createHash)('sha1').update(name).digest('hex')}`;
    return { list: `letters:causes:${letterClass}`, name, index };
}
function causesOf(letter) {
    const cause = letter && (0, cause_js_1.causeOf)(letter);
    const name = JSON.stringify(cause_js_1.CAUSE_MEMBERS.map((member) => cause?.[member]));
    return classesOf(letter).map((letterClass) => causeIn(letterClass, name));
}
function causeNamed(name) {
    const members = JSON.parse(name);
    return Object.fromEntries(cause_js_1.CAUSE_MEMBERS.map((member, at) => [member, members[at]]));
}
function indexesOf(letter) {
    if (!letter)
        return [];
    const names = ['any', ...classesOf(letter), ...letter.subjectHashes.map((hash) => `of:${hash}`)];
    if (letter.isOwnerless)
        names.push('ownerless');
    if (letter.state === 'open')
        names.push(`open-of-consumer:${letter.consumer}`);
    if (letter.jobKey)
        names.push(`of-job:${letter.jobKey}`);
    return [...names.map((name) => `letters:${name}`), ...causesOf(letter).map(({ index }) => index)];
}
