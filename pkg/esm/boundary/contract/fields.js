export { boundary_contract_fields$readField as readField } from './../bundle.js';
export { boundary_contract_fields$readPath as readPath } from './../bundle.js';
export { boundary_contract_fields$withField as withField } from './../bundle.js';
export { boundary_contract_fields$keyFields as keyFields } from './../bundle.js';
export { boundary_contract_fields$subjectField as subjectField } from './../bundle.js';
