export { boundary_contract_standard_schema$toJsonSchema as toJsonSchema } from './../bundle.js';
