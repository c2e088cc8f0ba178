'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'LONGEST_SPELLED', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$LONGEST_SPELLED; } });
Object.defineProperty(exports, 'constructorFor', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$constructorFor; } });
Object.defineProperty(exports, 'addProperty', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$addProperty; } });
Object.defineProperty(exports, 'spellerFor', { enumerable: true, get: function () { return bundle.boundary_codec_generated_code$spellerFor; } });
