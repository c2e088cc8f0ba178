export { type UserReminder, userReminder, type WeeklyDigest, weeklyDigest, } from './boundary/built-in.js';
export { type CheckResult, checkValue, decodeForConsume, encodeForPublish, type MessageBody, tryDecodeForConsume, tryEncodeForPublish, } from './boundary/calls.js';
export { defineContract } from './boundary/contract.js';
export { MAX_MESSAGE_BYTES } from './boundary/contract-file.js';
export type { Contract, ContractDefinition, ContractFile, JsonSchema, MessageOf, } from './boundary/contract-types.js';
export { ContractDefinitionError, type ErrorCode, type FieldSize, InvalidMessageError, type Issue, } from './boundary/errors.js';
