'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'isFrom', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod_checks$isFrom; } });
Object.defineProperty(exports, 'checksOf', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod_checks$checksOf; } });
