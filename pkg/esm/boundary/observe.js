export { boundary_observe$observeContract as observeContract } from './bundle.js';
