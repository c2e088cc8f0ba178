export { boundary_contract_built_in$weeklyDigest as weeklyDigest } from './../bundle.js';
export { boundary_contract_built_in$userReminder as userReminder } from './../bundle.js';
export { boundary_contract_built_in$anyJson as anyJson } from './../bundle.js';
export { boundary_contract_built_in$anyEnvelope as anyEnvelope } from './../bundle.js';
