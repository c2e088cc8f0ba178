export { boundary_contract_contract$defineContract as defineContract } from './../bundle.js';
export { boundary_contract_contract$uncheckedContract as uncheckedContract } from './../bundle.js';
export { boundary_contract_contract$bindingOf as bindingOf } from './../bundle.js';
