'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'FlatValue', { enumerable: true, get: function () { return bundle.boundary_codec_flatten_value$FlatValue; } });
