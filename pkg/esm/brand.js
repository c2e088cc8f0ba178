export { brand$shareAcrossCopies as shareAcrossCopies } from './boundary/bundle.js';
export { brand$addBrand as addBrand } from './boundary/bundle.js';
