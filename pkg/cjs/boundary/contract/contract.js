'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'defineContract', { enumerable: true, get: function () { return bundle.boundary_contract_contract$defineContract; } });
Object.defineProperty(exports, 'uncheckedContract', { enumerable: true, get: function () { return bundle.boundary_contract_contract$uncheckedContract; } });
Object.defineProperty(exports, 'bindingOf', { enumerable: true, get: function () { return bundle.boundary_contract_contract$bindingOf; } });
