export { redisStore } from '../adapters/stores/redis/store.js';
export { StoreError } from '../errors.js';
export { CorrectionError } from '../store/correction.js';
