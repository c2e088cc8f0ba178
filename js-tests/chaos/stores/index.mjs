// The stores that a chaos run can use. Each has `skip`, `start` for the run and `connect` for a worker.
const LOADERS = {
  postgres: () => import('./postgres.mjs'),
  redis: async () => (await import('./redis.mjs')).single,
  'redis-cluster': async () => (await import('./redis.mjs')).cluster,
};

export const STORES = Object.keys(LOADERS);
export const loadStore = (name) => LOADERS[name]();
