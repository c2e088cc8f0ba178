export { boundary_contract_libraries_descriptions$readJoi as readJoi } from './../../bundle.js';
export { boundary_contract_libraries_descriptions$readYup as readYup } from './../../bundle.js';
