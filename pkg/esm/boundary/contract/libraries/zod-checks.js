export { boundary_contract_libraries_zod_checks$isFrom as isFrom } from './../../bundle.js';
export { boundary_contract_libraries_zod_checks$checksOf as checksOf } from './../../bundle.js';
