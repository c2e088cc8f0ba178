'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'weeklyDigest', { enumerable: true, get: function () { return bundle.boundary_contract_built_in$weeklyDigest; } });
Object.defineProperty(exports, 'userReminder', { enumerable: true, get: function () { return bundle.boundary_contract_built_in$userReminder; } });
Object.defineProperty(exports, 'anyJson', { enumerable: true, get: function () { return bundle.boundary_contract_built_in$anyJson; } });
Object.defineProperty(exports, 'anyEnvelope', { enumerable: true, get: function () { return bundle.boundary_contract_built_in$anyEnvelope; } });
