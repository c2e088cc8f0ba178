export { boundary_contract_libraries_arktype$readArkType as readArkType } from './../../bundle.js';
