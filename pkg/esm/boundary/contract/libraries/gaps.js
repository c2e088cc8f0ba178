export { boundary_contract_libraries_gaps$UNSEEN as UNSEEN } from './../../bundle.js';
export { boundary_contract_libraries_gaps$gapsOf as gapsOf } from './../../bundle.js';
export { boundary_contract_libraries_gaps$withGaps as withGaps } from './../../bundle.js';
export { boundary_contract_libraries_gaps$allGaps as allGaps } from './../../bundle.js';
export { boundary_contract_libraries_gaps$neverSent as neverSent } from './../../bundle.js';
export { boundary_contract_libraries_gaps$codeText as codeText } from './../../bundle.js';
