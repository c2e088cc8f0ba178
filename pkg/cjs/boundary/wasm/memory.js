'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'Views', { enumerable: true, get: function () { return bundle.boundary_wasm_memory$Views; } });
Object.defineProperty(exports, 'Memory', { enumerable: true, get: function () { return bundle.boundary_wasm_memory$Memory; } });
