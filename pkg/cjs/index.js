'use strict';

var boundary = require('./shared/boundary.js');



exports.ContractDefinitionError = boundary.ContractDefinitionError;
exports.InvalidMessageError = boundary.InvalidMessageError;
exports.MAX_MESSAGE_BYTES = boundary.MAX_MESSAGE_BYTES;
exports.checkValue = boundary.checkValue;
exports.decodeForConsume = boundary.decodeForConsume;
exports.defineCatalog = boundary.defineCatalog;
exports.defineContract = boundary.defineContract;
exports.encodeForPublish = boundary.encodeForPublish;
exports.encodeToString = boundary.encodeToString;
exports.observeContract = boundary.observeContract;
exports.tryDecodeForConsume = boundary.tryDecodeForConsume;
exports.tryEncodeForPublish = boundary.tryEncodeForPublish;
exports.unwrapEnvelope = boundary.unwrapEnvelope;
exports.userReminder = boundary.userReminder;
exports.weeklyDigest = boundary.weeklyDigest;
