import type { DeadLetterFilter, Store } from '../../entries/postgres.js';
import type { Output } from '../output.js';

/**
 * Reports a selection that matches nothing, so that a mistyped id or filter does not look like
 * success.
 */
export async function checkSelection(
  { deadLetters }: Store,
  filter: DeadLetterFilter,
  output: Output,
): Promise<void> {
  for (const id of filter.ids ?? []) {
    if (!(await deadLetters.show(id))) throw new Error(`There is no dead letter ${id}.`);
  }
  if ((await deadLetters.list({ ...filter, limit: 1 })).length === 0) {
    output.warn('No open dead letter matches. `dead-letters summary` shows those that there are.');
  }
}
