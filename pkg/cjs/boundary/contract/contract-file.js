'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'MAX_MESSAGE_BYTES', { enumerable: true, get: function () { return bundle.boundary_contract_contract_file$MAX_MESSAGE_BYTES; } });
Object.defineProperty(exports, 'isStrict', { enumerable: true, get: function () { return bundle.boundary_contract_contract_file$isStrict; } });
Object.defineProperty(exports, 'toContractFile', { enumerable: true, get: function () { return bundle.boundary_contract_contract_file$toContractFile; } });
