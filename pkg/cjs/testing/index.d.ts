export { type MemoryMessage, type MemoryTransport, memoryTransport } from './memory-transport.js';
export { memoryWorker } from './memory-worker.js';
