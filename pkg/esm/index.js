export { userReminder, weeklyDigest, } from './boundary/built-in.js';
export { checkValue, decodeForConsume, encodeForPublish, tryDecodeForConsume, tryEncodeForPublish, } from './boundary/calls.js';
export { defineContract } from './boundary/contract.js';
export { MAX_MESSAGE_BYTES } from './boundary/contract-file.js';
export { ContractDefinitionError, InvalidMessageError, } from './boundary/errors.js';
