export { boundary_contract_libraries_parser$parserOf as parserOf } from './../../bundle.js';
