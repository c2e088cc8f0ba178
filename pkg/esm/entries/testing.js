export { memoryStore } from '../adapters/memory/store.js';
export { memoryTransport, } from '../adapters/memory/transport.js';
export { memoryWorker } from '../adapters/memory/worker.js';
export { testContext, } from '../consumer/test-context.js';
