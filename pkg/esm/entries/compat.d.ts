export { type Compatibility, checkCompatibility, type DeployOrder, type Finding, } from '../boundary/compat.js';
