'use strict';

var load_cjs = require('../conformance/load.cjs');
var basics = require('../shared/basics.js');
var store = require('../shared/store.js');



Object.defineProperty(exports, "conformanceTests", {
	enumerable: true,
	get: function () { return load_cjs.conformanceTests; }
});
exports.StoreError = basics.StoreError;
exports.EVERY_OPEN = store.EVERY_OPEN;
exports.MOST_OVERDUE_SHOWN = store.MOST_OVERDUE_SHOWN;
exports.OUTCOME_EVENTS = store.OUTCOME_EVENTS;
exports.StatusSheet = store.StatusSheet;
exports.causeOf = store.causeOf;
exports.compact = store.compact;
exports.createStore = store.createStore;
exports.groupsOf = store.groupsOf;
exports.isSelected = store.isSelected;
exports.isUnfinished = store.isUnfinished;
exports.jobAt = store.jobAt;
exports.letterAt = store.letterAt;
exports.stepAt = store.stepAt;
exports.storeOffload = store.storeOffload;
