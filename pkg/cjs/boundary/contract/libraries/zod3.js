'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'isZod3', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod3$isZod3; } });
Object.defineProperty(exports, 'readZod3', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod3$readZod3; } });
