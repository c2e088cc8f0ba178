export { boundary_body$viewOf as viewOf } from './bundle.js';
export { boundary_body$bytesOf as bytesOf } from './bundle.js';
