'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'readField', { enumerable: true, get: function () { return bundle.boundary_contract_fields$readField; } });
Object.defineProperty(exports, 'readPath', { enumerable: true, get: function () { return bundle.boundary_contract_fields$readPath; } });
Object.defineProperty(exports, 'withField', { enumerable: true, get: function () { return bundle.boundary_contract_fields$withField; } });
Object.defineProperty(exports, 'keyFields', { enumerable: true, get: function () { return bundle.boundary_contract_fields$keyFields; } });
Object.defineProperty(exports, 'subjectField', { enumerable: true, get: function () { return bundle.boundary_contract_fields$subjectField; } });
