export { boundary_contract_fields$readField as readField } from './../bundle.js';
export { boundary_contract_fields$statedVersion as statedVersion } from './../bundle.js';
export { boundary_contract_fields$inEachVersion as inEachVersion } from './../bundle.js';
export { boundary_contract_fields$keyFields as keyFields } from './../bundle.js';
export { boundary_contract_fields$subjectField as subjectField } from './../bundle.js';
