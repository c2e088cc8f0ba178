'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./../../bundle.js');
Object.defineProperty(exports, 'UNSEEN', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$UNSEEN; } });
Object.defineProperty(exports, 'gapsOf', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$gapsOf; } });
Object.defineProperty(exports, 'withGaps', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$withGaps; } });
Object.defineProperty(exports, 'allGaps', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$allGaps; } });
Object.defineProperty(exports, 'neverSent', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$neverSent; } });
Object.defineProperty(exports, 'codeText', { enumerable: true, get: function () { return bundle.boundary_contract_libraries_gaps$codeText; } });
