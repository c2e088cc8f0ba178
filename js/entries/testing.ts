export {
  type MemoryMessage,
  type MemoryTransport,
  memoryTransport,
} from '../adapters/brokers/memory/transport.js';
export { memoryWorker } from '../adapters/brokers/memory/worker.js';
export { type MemoryStoreOptions, memoryStore } from '../adapters/stores/memory/store.js';
export {
  type TestContext,
  type TestContextOptions,
  testContext,
} from '../consumer/test-context.js';
export type { Worker } from '../transport/worker.js';
