export { boundary_wasm_memory$Views as Views } from './../bundle.js';
export { boundary_wasm_memory$Memory as Memory } from './../bundle.js';
