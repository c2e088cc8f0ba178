"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.confirmDiscard = confirmDiscard;
exports.discard = discard;
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
const confirmation_js_1 = require("./confirmation.js");
const progress_js_1 = require("./progress.js");
async function confirmDiscard({ store, query }) {
    const parameters = (0, filter_js_1.filterParameters)(query);
    const groups = await store.deadLetters.summary((0, filter_js_1.filterOf)(parameters));
    if (groups.length === 0)
        return (0, confirmation_js_1.cannot)('Nothing to discard', 'No open dead letter matches.', (0, confirmation_js_1.backTo)(parameters));
    const warning = (0, markup_js_1.html) `<p><b>This cannot be undone.</b> Their bodies are removed, and their jobs will never run.</p>`;
    return (0, confirmation_js_1.confirmLetters)('Discard', parameters, groups, warning);
}
async function discard(visit) {
    const filter = (0, filter_js_1.filterOf)((0, filter_js_1.filterParameters)(visit.query));
    return (0, confirmation_js_1.beginOnLetters)(visit, 'Discard', filter, async (batches, task) => {
        for (const batch of batches()) {
            task.done += await visit.store.deadLetters.discard(batch, { actor: task.actor });
        }
        return (0, progress_js_1.report)('Discarded', task);
    });
}
