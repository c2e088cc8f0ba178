'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'textAccess', { enumerable: true, get: function () { return bundle.boundary_wasm_text$textAccess; } });
Object.defineProperty(exports, 'utf8Length', { enumerable: true, get: function () { return bundle.boundary_wasm_text$utf8Length; } });
Object.defineProperty(exports, 'allocate', { enumerable: true, get: function () { return bundle.boundary_wasm_text$allocate; } });
Object.defineProperty(exports, 'utf8Of', { enumerable: true, get: function () { return bundle.boundary_wasm_text$utf8Of; } });
Object.defineProperty(exports, 'restoreLoneSurrogates', { enumerable: true, get: function () { return bundle.boundary_wasm_text$restoreLoneSurrogates; } });
