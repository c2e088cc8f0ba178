export { brand$shareAcrossCopies as shareAcrossCopies } from './boundary/bundle.js';
