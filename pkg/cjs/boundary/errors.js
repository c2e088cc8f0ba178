'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('./bundle.js');
Object.defineProperty(exports, 'InvalidMessageError', { enumerable: true, get: function () { return bundle.boundary_errors$InvalidMessageError; } });
Object.defineProperty(exports, 'ContractDefinitionError', { enumerable: true, get: function () { return bundle.boundary_errors$ContractDefinitionError; } });
Object.defineProperty(exports, 'ContractOptionError', { enumerable: true, get: function () { return bundle.boundary_errors$ContractOptionError; } });
Object.defineProperty(exports, 'AsynchronousSchemaError', { enumerable: true, get: function () { return bundle.boundary_errors$AsynchronousSchemaError; } });
Object.defineProperty(exports, 'setIssueDetails', { enumerable: true, get: function () { return bundle.boundary_errors$setIssueDetails; } });
Object.defineProperty(exports, 'issueDetails', { enumerable: true, get: function () { return bundle.boundary_errors$issueDetails; } });
