export { checkCompatibility } from '../shared/compat.js';
