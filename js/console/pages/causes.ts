// Dead letters as tables: by cause, and one by one.
import type { DeadLetter, DeadLetterGroup } from '../../store/dead-letters.js';
import { errorText, pathText } from '../../store/wording.js';
import { badge, code, identifiers, stateBadge, table } from '../components.js';
import { type FilterParameters, narrowedTo } from '../filter.js';
import { address, age, type Content, figure, type Html, html } from '../markup.js';

/**
 * Shows the field at fault if there is one. That says more than the error's class, which is the
 * same for every refused message.
 */
function detailOf(path: string | undefined, error: DeadLetter['error']): Content {
  return code(path === undefined ? errorText(error) : pathText(path));
}

export function causeTable(groups: readonly DeadLetterGroup[], within?: FilterParameters): Html {
  const link = ({ filter, reason }: DeadLetterGroup) =>
    html`<a href="${address('dead-letters', narrowedTo(filter, within))}">${reason}</a>`;
  return table(groups, [
    { label: 'Reason', cell: link },
    { label: 'Error or field', cell: ({ path, error }) => detailOf(path, error) },
    { label: 'Consumer', cell: (group) => group.consumer },
    { label: 'Type', cell: (group) => group.type },
    { label: 'Version', kind: 'number', cell: (group) => group.version },
    { label: 'Count', kind: 'number', cell: (group) => html`<b>${figure(group.count)}</b>` },
    { label: 'First', kind: 'number', cell: (group) => age(group.oldestAt) },
    { label: 'Latest', kind: 'number', cell: (group) => age(group.lastSeenAt) },
  ]);
}

export function letterLink(id: string): Html {
  return html`<a href="${address('dead-letter', { id })}">#${id}</a>`;
}

/** With `isOneCause`, the columns that all the letters share are left out. */
export function letterTable(letters: readonly DeadLetter[], isOneCause = false): Html {
  const areAllOpen = letters.every(({ state }) => state === 'open');
  const unlessShared = (cell: (letter: DeadLetter) => Content) =>
    isOneCause ? () => undefined : cell;
  return table(letters, [
    { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
    { label: 'Job', cell: (letter) => identifiers(letter.identifiers) },
    { label: 'Reason', cell: unlessShared((letter) => letter.reason) },
    {
      label: 'Error or field',
      cell: unlessShared(({ issues, error }) => detailOf(issues[0]?.path, error)),
    },
    { label: 'Consumer', cell: unlessShared((letter) => letter.consumer) },
    { label: 'State', kind: 'short', cell: (letter) => stateOf(letter, areAllOpen) },
    { label: 'Last seen', kind: 'number', cell: (letter) => age(letter.lastSeenAt) },
  ]);
}

function stateOf(
  { state, reason, uncertainSteps, isCorrected }: DeadLetter,
  areAllOpen: boolean,
): Content {
  if (state === 'open' && uncertainSteps.length > 0) return badge('warn', 'uncertain');
  if (state === 'open' && isCorrected) return badge('plain', 'corrected');
  if (state === 'open' && reason === 'OUTCOME_UNKNOWN') return badge('plain', 'resolved');
  return areAllOpen ? undefined : stateBadge(state);
}
