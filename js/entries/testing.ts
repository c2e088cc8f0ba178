export {
  type MemoryMessage,
  type MemoryTransport,
  memoryTransport,
} from '../adapters/memory/transport.js';
export { memoryWorker } from '../adapters/memory/worker.js';
