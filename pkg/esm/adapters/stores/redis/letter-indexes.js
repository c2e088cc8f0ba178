// The sorted sets of ids that a dead letter is in.
import { createHash } from 'node:crypto';
import { CAUSE_MEMBERS, causeOf } from '../../../store/cause.js';
/** Letters are indexed by cause within each of their classes. */
function classesOf(letter) {
    if (!letter)
        return [];
    return letter.state === 'open' && letter.isUncertain ? ['open', 'uncertain'] : [letter.state];
}
/** `list` holds the names of the causes that have letters in the class, and `index` their ids. */
export function causeIn(letterClass, name) {
    const index = `letters:cause:${letterClass}:${createHash('sha1').update(name).digest('hex')}`;
    return { list: `letters:causes:${letterClass}`, name, index };
}
export function causesOf(letter) {
    const cause = letter && causeOf(letter);
    const name = JSON.stringify(CAUSE_MEMBERS.map((member) => cause?.[member]));
    return classesOf(letter).map((letterClass) => causeIn(letterClass, name));
}
export function causeNamed(name) {
    const members = JSON.parse(name);
    return Object.fromEntries(CAUSE_MEMBERS.map((member, at) => [member, members[at]]));
}
export function indexesOf(letter) {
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
