import { subjectHash } from '../consumer/keys.js';
export function hashOfSubject(subject) {
    if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
        return subjectHash(subject);
    }
    throw new TypeError('subject must be a non-empty string or a number.');
}
