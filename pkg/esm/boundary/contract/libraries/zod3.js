export { boundary_contract_libraries_zod3$isZod3 as isZod3 } from './../../bundle.js';
export { boundary_contract_libraries_zod3$exportZod3 as exportZod3 } from './../../bundle.js';
