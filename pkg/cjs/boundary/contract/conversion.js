'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'Conversion', { enumerable: true, get: function () { return bundle.boundary_contract_conversion$Conversion; } });
Object.defineProperty(exports, 'textOfNative', { enumerable: true, get: function () { return bundle.boundary_contract_conversion$textOfNative; } });
