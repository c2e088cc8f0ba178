export { boundary_contract_libraries_zod$exportZod as exportZod } from './../../bundle.js';
export { boundary_contract_libraries_zod$zodParser as zodParser } from './../../bundle.js';
