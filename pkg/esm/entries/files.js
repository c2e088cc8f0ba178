export { loadContract } from '../files/load-contract.js';
