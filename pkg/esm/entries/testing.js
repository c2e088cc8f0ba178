export { memoryTransport, } from '../adapters/brokers/memory/transport.js';
export { memoryWorker } from '../adapters/brokers/memory/worker.js';
export { memoryStore } from '../adapters/stores/memory/store.js';
export { testContext, } from '../consumer/test-context.js';
