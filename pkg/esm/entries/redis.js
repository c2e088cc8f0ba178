export { redisStore } from '../shared/redis.js';
export { StoreError } from '../shared/basics.js';
export { CorrectionError } from '../shared/store.js';
