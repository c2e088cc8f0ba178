'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./bundle.js');
Object.defineProperty(exports, 'whyNotData', { enumerable: true, get: function () { return bundle.boundary_plain_data$whyNotData; } });
Object.defineProperty(exports, 'tagOf', { enumerable: true, get: function () { return bundle.boundary_plain_data$tagOf; } });
