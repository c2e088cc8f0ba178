'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'readJoi', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_descriptions$readJoi; } });
Object.defineProperty(exports, 'readYup', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_descriptions$readYup; } });
