import { subjectHash } from '../../consumer/keys.js';

/** The value of a contract's `subject` field, such as a customer's id. */
export type Subject = string | number;

export function hashOfSubject(subject: Subject): Buffer {
  if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
    return subjectHash(subject);
  }
  throw new TypeError('subject must be a non-empty string or a number.');
}
