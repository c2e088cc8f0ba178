'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'exactPattern', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_pattern$exactPattern; } });
Object.defineProperty(exports, 'escapeText', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_pattern$escapeText; } });
