'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'Core', { enumerable: true, get: function () { return bundle.boundary_wasm_core$Core; } });
Object.defineProperty(exports, 'compile', { enumerable: true, get: function () { return bundle.boundary_wasm_core$compile; } });
Object.defineProperty(exports, 'coreFor', { enumerable: true, get: function () { return bundle.boundary_wasm_core$coreFor; } });
Object.defineProperty(exports, 'discardCore', { enumerable: true, get: function () { return bundle.boundary_wasm_core$discardCore; } });
Object.defineProperty(exports, 'defaults', { enumerable: true, get: function () { return bundle.boundary_wasm_core$defaults; } });
