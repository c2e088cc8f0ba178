'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'exportZod', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod$exportZod; } });
Object.defineProperty(exports, 'zodParser', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_zod$zodParser; } });
