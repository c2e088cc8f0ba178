export { boundary_contract_libraries_valibot$exportValibot as exportValibot } from './../../bundle.js';
