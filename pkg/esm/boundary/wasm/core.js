export { boundary_wasm_core$Core as Core } from './../bundle.js';
export { boundary_wasm_core$compile as compile } from './../bundle.js';
export { boundary_wasm_core$coreFor as coreFor } from './../bundle.js';
export { boundary_wasm_core$fingerprint as fingerprint } from './../bundle.js';
export { boundary_wasm_core$withCore as withCore } from './../bundle.js';
export { boundary_wasm_core$discardCore as discardCore } from './../bundle.js';
export { boundary_wasm_core$defaults as defaults } from './../bundle.js';
