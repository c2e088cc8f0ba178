export { loadCatalog, loadContract } from '../files/load-contract.js';
export type { LoadOptions } from '../files/repository.js';
