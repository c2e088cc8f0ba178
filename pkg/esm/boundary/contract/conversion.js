export { boundary_contract_conversion$Conversion as Conversion } from './../bundle.js';
