export { createConsole } from './console.js';
export { serveConsole } from './serve.js';
