export {
  type CheckResult,
  checkValue,
  decodeForConsume,
  encodeForPublish,
  encodeToString,
  type MessageBody,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from './boundary/codec/calls.js';
export {
  type UserReminder,
  userReminder,
  type WeeklyDigest,
  weeklyDigest,
} from './boundary/contract/built-in.js';
export { defineCatalog } from './boundary/contract/catalog.js';
export type {
  Catalog,
  CatalogDefinition,
  CatalogFile,
  InputsOf,
  MessagesOf,
  PayloadsByName,
} from './boundary/contract/catalog-types.js';
export { defineContract } from './boundary/contract/contract.js';
export { MAX_MESSAGE_BYTES } from './boundary/contract/contract-file.js';
export type {
  Contract,
  ContractDefinition,
  ContractFile,
  InputOf,
  JsonSchema,
  MessageOf,
} from './boundary/contract/contract-types.js';
export { type Envelope, type UnwrappedMessage, unwrapEnvelope } from './boundary/envelope.js';
export {
  ContractDefinitionError,
  type ErrorCode,
  type FieldSize,
  InvalidMessageError,
  type Issue,
} from './boundary/errors.js';
export {
  type CatalogObserver,
  type ContractObserver,
  type ObservedFinding,
  type ObserveOptions,
  type ObserverReport,
  observeContract,
} from './boundary/observe.js';
