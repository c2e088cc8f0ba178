export { createConsole, type QueueConsole } from './console.js';
export type { ConsoleConsumer, ConsoleOptions, Operator } from './options.js';
export { type ConsoleServer, type ServeOptions, serveConsole } from './serve.js';
