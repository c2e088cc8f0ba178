export { boundary_contract_libraries_valibot$unwrapValibot as unwrapValibot } from './../../bundle.js';
export { boundary_contract_libraries_valibot$readValibot as readValibot } from './../../bundle.js';
