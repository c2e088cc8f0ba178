import { filterOf, filterParameters } from '../filter.js';
import type { ConsolePage } from '../layout.js';
import { html } from '../markup.js';
import type { Visit } from '../visit.js';
import { backTo, beginOnLetters, cannot, confirmLetters, countLetters } from './confirmation.js';
import { report } from './progress.js';

export async function confirmDiscard({ store, query }: Visit): Promise<ConsolePage> {
  const parameters = filterParameters(query);
  const counted = await countLetters(store, filterOf(parameters));
  if (counted.ids.length === 0)
    return cannot('Nothing to discard', 'No open dead letter matches.', backTo(parameters));
  const warning = html`<p><b>This cannot be undone.</b> Their bodies are removed, and their jobs will never run.</p>`;
  return confirmLetters('Discard', parameters, counted, warning);
}

export async function discard(visit: Visit): Promise<ConsolePage | Response> {
  const { deadLetters } = visit.store;
  return beginOnLetters(visit, 'Discard', {
    async act(ids, { actor }) {
      if ((await deadLetters.discard({ ids }, { actor })) === ids.length) return [];
      const letters = await deadLetters.list({ ids, state: 'any', limit: ids.length });
      const others = letters.filter(({ state }) => state !== 'discarded');
      return others.map(({ id }) => ({ id, reason: 'NO_LONGER_OPEN' }));
    },
    report: (task, skipped) => report('Discarded', task, skipped),
  });
}
