export { createConsole, serveConsole } from '../shared/index.js';
