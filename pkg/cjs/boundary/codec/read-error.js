'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'readError', { enumerable: true, get: function () { return bundle.boundary_codec_read_error$readError; } });
