export { boundary_contract_contract$defineContract as defineContract } from './../bundle.js';
export { boundary_contract_contract$builtInContract as builtInContract } from './../bundle.js';
export { boundary_contract_contract$bindingOf as bindingOf } from './../bundle.js';
