'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'encodeForPublish', { enumerable: true, get: function () { return bundle.boundary_codec_calls$encodeForPublish; } });
Object.defineProperty(exports, 'decodeForConsume', { enumerable: true, get: function () { return bundle.boundary_codec_calls$decodeForConsume; } });
Object.defineProperty(exports, 'checkValue', { enumerable: true, get: function () { return bundle.boundary_codec_calls$checkValue; } });
Object.defineProperty(exports, 'tryEncodeForPublish', { enumerable: true, get: function () { return bundle.boundary_codec_calls$tryEncodeForPublish; } });
Object.defineProperty(exports, 'tryDecodeForConsume', { enumerable: true, get: function () { return bundle.boundary_codec_calls$tryDecodeForConsume; } });
