// What each reason for a dead letter means, and what to do about it.
const BAD_BYTES =
  'The same bytes would be refused again. Correct the body, or fix the producer, publish again and discard this.';

const REASONS = new Map<string, readonly [meaning: string, cure: string]>(
  Object.entries({
    MESSAGE_TOO_LARGE: ["The message is over the contract's size limit.", BAD_BYTES],
    EMPTY_MESSAGE: ['The message has no bytes.', 'Discard it.'],
    INVALID_UTF8: ['The message is not UTF-8 text.', BAD_BYTES],
    MALFORMED_JSON: ['The message is not JSON.', BAD_BYTES],
    DUPLICATE_KEY: ['An object in the message has a key twice.', BAD_BYTES],
    UNSAFE_NUMBER: ['The message has a number that JavaScript would change.', BAD_BYTES],
    TOO_DEEP: ['The message is nested too deeply.', BAD_BYTES],
    INVALID_ENVELOPE: ['The message is not in the envelope that the consumer expects.', BAD_BYTES],
    SCHEMA_VIOLATION: ['The message does not match its contract.', BAD_BYTES],
    UNSUPPORTED_VERSION: [
      'The consumer does not know this version of the message.',
      'Deploy a consumer that does, then redrive.',
    ],
    UNKNOWN_TYPE: ['The router has no route for this type.', 'Deploy one, then redrive.'],
    OFFLOAD_MISSING: [
      'The message is a pointer, and its object is not there.',
      'Restore the object and redrive, or publish again and discard this.',
    ],
    OFFLOAD_UNAVAILABLE: [
      'The message is a pointer, and its object could not be fetched until the time ran out.',
      "Restore the consumer's access to the bucket, then redrive.",
    ],
    OFFLOAD_ALTERED: [
      'The message is a pointer, and its object has changed since it was stored.',
      'Restore the object and redrive, or publish again and discard this.',
    ],
    OFFLOAD_FOREIGN: [
      "The message is a pointer that leads outside the consumer's bucket and prefix.",
      'Give the producer and the consumer the same ones, then redrive.',
    ],
    KEY_CONFLICT: [
      'An earlier job has the same key and other content.',
      "Fix the producer's ids, then discard this.",
    ],
    OUTCOME_UNKNOWN: [
      'A step was begun, and its call ended without a clear answer.',
      'That has been resolved, so redrive it.',
    ],
    RETRIES_EXHAUSTED: [
      'The job failed until it ran out of attempts or time.',
      'Fix the cause, then redrive.',
    ],
  } as const),
);

/** `isUncertain` says whether the job still has a step to resolve. */
export function explanationOf(reason: string, isUncertain = reason === 'OUTCOME_UNKNOWN') {
  const [meaning, usual] = REASONS.get(reason) ?? [
    'It failed in a way for which retrying will not help.',
    'Fix the cause, then redrive.',
  ];
  const cure = isUncertain ? 'Ask the provider, resolve the step, then redrive.' : usual;
  return { meaning, cure, needsCorrecting: cure === BAD_BYTES };
}
