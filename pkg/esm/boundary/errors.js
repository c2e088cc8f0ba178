export { boundary_errors$InvalidMessageError as InvalidMessageError } from './bundle.js';
export { boundary_errors$ContractDefinitionError as ContractDefinitionError } from './bundle.js';
export { boundary_errors$ContractOptionError as ContractOptionError } from './bundle.js';
export { boundary_errors$AsynchronousSchemaError as AsynchronousSchemaError } from './bundle.js';
export { boundary_errors$setIssueDetails as setIssueDetails } from './bundle.js';
export { boundary_errors$issueDetails as issueDetails } from './bundle.js';
