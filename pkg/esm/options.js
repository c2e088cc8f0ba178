export { options$wholeNumber as wholeNumber } from './boundary/bundle.js';
export { options$refuseUnknown as refuseUnknown } from './boundary/bundle.js';
export { options$optionalType as optionalType } from './boundary/bundle.js';
export { options$refuseFunctions as refuseFunctions } from './boundary/bundle.js';
export { options$optionalFunction as optionalFunction } from './boundary/bundle.js';
export { options$optionalObject as optionalObject } from './boundary/bundle.js';
export { options$spanMs as spanMs } from './boundary/bundle.js';
export { options$checkName as checkName } from './boundary/bundle.js';
