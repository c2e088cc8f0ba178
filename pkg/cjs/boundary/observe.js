'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./bundle.js');
Object.defineProperty(exports, 'observeContract', { enumerable: true, get: function () { return bundle.boundary_observe$observeContract; } });
