export { boundary_contract_libraries_arktype$exportArkType as exportArkType } from './../../bundle.js';
