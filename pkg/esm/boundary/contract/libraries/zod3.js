export { boundary_contract_libraries_zod3$isZod3 as isZod3 } from './../../bundle.js';
export { boundary_contract_libraries_zod3$readZod3 as readZod3 } from './../../bundle.js';
