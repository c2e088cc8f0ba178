import { filterOf, filterParameters } from '../filter.js';
import { html } from '../markup.js';
import { backTo, beginOnLetters, cannot, confirmLetters } from './confirmation.js';
import { report } from './progress.js';
export async function confirmDiscard({ store, query }) {
    const parameters = filterParameters(query);
    const groups = await store.deadLetters.summary(filterOf(parameters));
    if (groups.length === 0)
        return cannot('Nothing to discard', 'No open dead letter matches.', backTo(parameters));
    const warning = html `<p><b>This cannot be undone.</b> Their bodies are removed, and their jobs will never run.</p>`;
    return confirmLetters('Discard', parameters, groups, warning);
}
export async function discard(visit) {
    const filter = filterOf(filterParameters(visit.query));
    return beginOnLetters(visit, 'Discard', filter, async (batches, task) => {
        for (const batch of batches()) {
            task.done += await visit.store.deadLetters.discard(batch, { actor: task.actor });
        }
        return report('Discarded', task);
    });
}
