'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'isZod', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod$isZod; } });
Object.defineProperty(exports, 'readZod', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod$readZod; } });
