export { boundary_contract_libraries_pattern$exactPattern as exactPattern } from './../../bundle.js';
export { boundary_contract_libraries_pattern$escapeText as escapeText } from './../../bundle.js';
