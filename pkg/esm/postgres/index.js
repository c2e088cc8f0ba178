export { StoreError } from '../consumer/errors.js';
export { postgresStore } from './store.js';
