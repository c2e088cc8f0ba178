'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'KeyNode', { enumerable: true, get: function () { return bundle.boundary_codec_key_tree$KeyNode; } });
Object.defineProperty(exports, 'KeyTree', { enumerable: true, get: function () { return bundle.boundary_codec_key_tree$KeyTree; } });
