'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'unwrapValibot', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_valibot$unwrapValibot; } });
Object.defineProperty(exports, 'readValibot', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_valibot$readValibot; } });
