'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'readField', { enumerable: true, get: function () { return bundle.boundary_contract_fields$readField; } });
Object.defineProperty(exports, 'statedVersion', { enumerable: true, get: function () { return bundle.boundary_contract_fields$statedVersion; } });
Object.defineProperty(exports, 'inEachVersion', { enumerable: true, get: function () { return bundle.boundary_contract_fields$inEachVersion; } });
Object.defineProperty(exports, 'keyFields', { enumerable: true, get: function () { return bundle.boundary_contract_fields$keyFields; } });
Object.defineProperty(exports, 'subjectField', { enumerable: true, get: function () { return bundle.boundary_contract_fields$subjectField; } });
