'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'LONGEST_SPELLED', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$LONGEST_SPELLED; } });
Object.defineProperty(exports, 'generate', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$generate; } });
Object.defineProperty(exports, 'spellers', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$spellers; } });
