'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./boundary/bundle.js');
Object.defineProperty(exports, 'shareAcrossCopies', { enumerable: true, get: function () { return bundle.brand$shareAcrossCopies; } });
Object.defineProperty(exports, 'addBrand', { enumerable: true, get: function () { return bundle.brand$addBrand; } });
