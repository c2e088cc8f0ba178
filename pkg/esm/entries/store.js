export { conformanceTests } from '../conformance/load.cjs';
export { StoreError } from '../shared/basics.js';
export { EVERY_OPEN, MOST_OVERDUE_SHOWN, OUTCOME_EVENTS, StatusSheet, causeOf, compact, createStore, groupsOf, isSelected, isUnfinished, jobAt, letterAt, stepAt, storeOffload } from '../shared/store.js';
