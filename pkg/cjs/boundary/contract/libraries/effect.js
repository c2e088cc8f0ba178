'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'readEffect', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_effect$readEffect; } });
