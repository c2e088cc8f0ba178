export { loadCatalog, loadContract } from '../shared/files.js';
