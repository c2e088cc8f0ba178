'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../bundle.js');
Object.defineProperty(exports, 'Place', { enumerable: true, get: function () { return bundle.boundary_contract_native_values$Place; } });
Object.defineProperty(exports, 'linkPlaces', { enumerable: true, get: function () { return bundle.boundary_contract_native_values$linkPlaces; } });
Object.defineProperty(exports, 'anywhere', { enumerable: true, get: function () { return bundle.boundary_contract_native_values$anywhere; } });
Object.defineProperty(exports, 'fromWire', { enumerable: true, get: function () { return bundle.boundary_contract_native_values$fromWire; } });
Object.defineProperty(exports, 'toWire', { enumerable: true, get: function () { return bundle.boundary_contract_native_values$toWire; } });
