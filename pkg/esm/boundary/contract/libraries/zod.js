export { boundary_contract_libraries_zod$isZod as isZod } from './../../bundle.js';
export { boundary_contract_libraries_zod$readZod as readZod } from './../../bundle.js';
