export { boundary_contract_native_values$Place as Place } from './../bundle.js';
export { boundary_contract_native_values$linkPlaces as linkPlaces } from './../bundle.js';
export { boundary_contract_native_values$anywhere as anywhere } from './../bundle.js';
export { boundary_contract_native_values$fromWire as fromWire } from './../bundle.js';
export { boundary_contract_native_values$toWire as toWire } from './../bundle.js';
