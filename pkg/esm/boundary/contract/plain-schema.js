export { boundary_contract_plain_schema$NATIVE_TYPE as NATIVE_TYPE } from './../bundle.js';
export { boundary_contract_plain_schema$nativeSchema as nativeSchema } from './../bundle.js';
export { boundary_contract_plain_schema$vendorOf as vendorOf } from './../bundle.js';
export { boundary_contract_plain_schema$copySchema as copySchema } from './../bundle.js';
export { boundary_contract_plain_schema$lostFlags as lostFlags } from './../bundle.js';
export { boundary_contract_plain_schema$child as child } from './../bundle.js';
export { boundary_contract_plain_schema$subschemas as subschemas } from './../bundle.js';
