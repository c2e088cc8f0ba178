export { boundary_envelope$unwrapEnvelope as unwrapEnvelope } from './bundle.js';
export { boundary_envelope$checkEnvelope as checkEnvelope } from './bundle.js';
