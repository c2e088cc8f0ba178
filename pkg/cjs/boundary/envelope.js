'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./bundle.js');
Object.defineProperty(exports, 'unwrapEnvelope', { enumerable: true, get: function () { return bundle.boundary_envelope$unwrapEnvelope; } });
Object.defineProperty(exports, 'checkEnvelope', { enumerable: true, get: function () { return bundle.boundary_envelope$checkEnvelope; } });
