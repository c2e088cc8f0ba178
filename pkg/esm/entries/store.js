export { conformanceTests } from '../conformance/load.cjs';
export { StoreError } from '../errors.js';
export { causeOf, groupsOf, isSelected } from '../store/cause.js';
export { EVERY_OPEN } from '../store/dead-letters.js';
export { OUTCOME_EVENTS } from '../store/outcomes.js';
export { MOST_OVERDUE_SHOWN, StatusSheet } from '../store/status.js';
export { createStore } from '../store/store.js';
export { compact, isUnfinished, jobAt, letterAt, stepAt, } from '../store/stored.js';
