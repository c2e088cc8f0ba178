'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'consumeBody', { enumerable: true, get: function () { return bundle.boundary_codec_checks$consumeBody; } });
Object.defineProperty(exports, 'consumeValue', { enumerable: true, get: function () { return bundle.boundary_codec_checks$consumeValue; } });
Object.defineProperty(exports, 'publishValue', { enumerable: true, get: function () { return bundle.boundary_codec_checks$publishValue; } });
Object.defineProperty(exports, 'takeStrays', { enumerable: true, get: function () { return bundle.boundary_codec_checks$takeStrays; } });
