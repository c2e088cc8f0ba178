export { boundary_contract_conversion$Conversion as Conversion } from './../bundle.js';
export { boundary_contract_conversion$textOfNative as textOfNative } from './../bundle.js';
