export { redisStore } from '../adapters/redis/store.js';
export { StoreError } from '../errors.js';
export { CorrectionError } from '../store/correction.js';
