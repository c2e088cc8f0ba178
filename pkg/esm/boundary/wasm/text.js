export { boundary_wasm_text$textAccess as textAccess } from './../bundle.js';
export { boundary_wasm_text$utf8Length as utf8Length } from './../bundle.js';
export { boundary_wasm_text$allocate as allocate } from './../bundle.js';
export { boundary_wasm_text$utf8Of as utf8Of } from './../bundle.js';
export { boundary_wasm_text$restoreLoneSurrogates as restoreLoneSurrogates } from './../bundle.js';
