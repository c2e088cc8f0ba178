'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./bundle.js');
Object.defineProperty(exports, 'viewOf', { enumerable: true, get: function () { return bundle.boundary_body$viewOf; } });
Object.defineProperty(exports, 'bytesOf', { enumerable: true, get: function () { return bundle.boundary_body$bytesOf; } });
