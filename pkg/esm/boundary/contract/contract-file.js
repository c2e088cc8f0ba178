export { boundary_contract_contract_file$MAX_MESSAGE_BYTES as MAX_MESSAGE_BYTES } from './../bundle.js';
export { boundary_contract_contract_file$isStrict as isStrict } from './../bundle.js';
export { boundary_contract_contract_file$toContractFile as toContractFile } from './../bundle.js';
