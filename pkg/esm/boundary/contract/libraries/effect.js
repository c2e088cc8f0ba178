export { boundary_contract_libraries_effect$readEffect as readEffect } from './../../bundle.js';
