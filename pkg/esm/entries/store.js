export { conformanceTests } from '../conformance/load.cjs';
export { StoreError } from '../errors.js';
export { asLabel, auditEntryOf } from '../store/audit.js';
export { groupsOf, isSelected } from '../store/cause.js';
export { OUTCOME_EVENTS } from '../store/outcomes.js';
export { MOST_OVERDUE_SHOWN, StatusSheet } from '../store/status.js';
export { createStore } from '../store/store.js';
