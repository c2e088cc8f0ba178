import { errorText, pathText } from '../../store/wording.js';
import { badge, code, identifiers, stateBadge, table } from '../components.js';
import { narrowedTo } from '../filter.js';
import { address, age, figure, html } from '../markup.js';
/** The field at fault says more than the class of a refusal's error, which is always the same. */
function detailOf(path, error) {
    return code(path === undefined ? errorText(error) : pathText(path));
}
export function causeTable(groups, within) {
    const link = ({ filter, reason }) => html `<a href="${address('dead-letters', narrowedTo(filter, within))}">${reason}</a>`;
    return table(groups, [
        { label: 'Reason', cell: link },
        { label: 'Error or field', cell: ({ path, error }) => detailOf(path, error) },
        { label: 'Consumer', cell: (group) => group.consumer },
        { label: 'Type', cell: (group) => group.type },
        { label: 'Version', kind: 'number', cell: (group) => group.version },
        { label: 'Count', kind: 'number', cell: (group) => html `<b>${figure(group.count)}</b>` },
        { label: 'First', kind: 'number', cell: (group) => age(group.oldestAt) },
        { label: 'Latest', kind: 'number', cell: (group) => age(group.newestAt) },
    ]);
}
export function letterLink(id) {
    return html `<a href="${address('dead-letter', { id })}">#${id}</a>`;
}
/** With `isOneCause`, what all have in common is left out. */
export function letterTable(letters, isOneCause = false) {
    const areAllOpen = letters.every(({ state }) => state === 'open');
    const unlessShared = (cell) => isOneCause ? () => undefined : cell;
    return table(letters, [
        { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
        { label: 'Job', cell: (letter) => identifiers(letter.identifiers) },
        { label: 'Reason', kind: 'short', cell: unlessShared((letter) => letter.reason) },
        {
            label: 'Error or field',
            cell: unlessShared(({ issues, error }) => detailOf(issues[0]?.path, error)),
        },
        { label: 'Consumer', kind: 'short', cell: unlessShared((letter) => letter.consumer) },
        { label: 'State', kind: 'short', cell: (letter) => stateOf(letter, areAllOpen) },
        { label: 'Last seen', kind: 'number', cell: (letter) => age(letter.lastSeenAt) },
    ]);
}
function stateOf({ state, uncertainSteps }, areAllOpen) {
    if (state === 'open' && uncertainSteps.length > 0)
        return badge('warn', 'uncertain');
    return areAllOpen ? undefined : stateBadge(state);
}
