export { warnings$emitWarning as emitWarning } from './boundary/bundle.js';
