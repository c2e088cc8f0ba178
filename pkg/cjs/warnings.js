'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./boundary/bundle.js');
Object.defineProperty(exports, 'emitWarning', { enumerable: true, get: function () { return bundle.warnings$emitWarning; } });
