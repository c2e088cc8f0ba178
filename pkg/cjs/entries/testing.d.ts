export { type MemoryStoreOptions, memoryStore } from '../adapters/memory/store.js';
export { type MemoryMessage, type MemoryTransport, memoryTransport, } from '../adapters/memory/transport.js';
export { memoryWorker } from '../adapters/memory/worker.js';
export { type TestContext, type TestContextOptions, testContext, } from '../consumer/test-context.js';
