export { checkCompatibility, } from '../boundary/compat.js';
