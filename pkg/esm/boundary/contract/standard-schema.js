export { boundary_contract_standard_schema$UNEXPORTED as UNEXPORTED } from './../bundle.js';
export { boundary_contract_standard_schema$toJsonSchema as toJsonSchema } from './../bundle.js';
export { boundary_contract_standard_schema$uncheckedFormats as uncheckedFormats } from './../bundle.js';
