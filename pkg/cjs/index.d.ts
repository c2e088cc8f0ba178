export { type CheckResult, checkValue, decodeForConsume, encodeForPublish, type MessageBody, tryDecodeForConsume, tryEncodeForPublish, } from './boundary/codec/calls.js';
export { type UserReminder, userReminder, type WeeklyDigest, weeklyDigest, } from './boundary/contract/built-in.js';
export { defineContract } from './boundary/contract/contract.js';
export { MAX_MESSAGE_BYTES } from './boundary/contract/contract-file.js';
export type { Contract, ContractDefinition, ContractFile, InputOf, JsonSchema, MessageOf, } from './boundary/contract/contract-types.js';
export { type Envelope, type UnwrappedMessage, unwrapEnvelope } from './boundary/envelope.js';
export { ContractDefinitionError, type ErrorCode, type FieldSize, InvalidMessageError, type Issue, } from './boundary/errors.js';
export { type ContractObserver, type ObservedFinding, type ObserveOptions, observeContract, } from './boundary/observe.js';
