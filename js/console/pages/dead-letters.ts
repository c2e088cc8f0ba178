// The dead letters that a filter selects: their causes, and the newest of them.
import { type DeadLetterGroup, totalOf } from '../../store/dead-letters.js';
import { explanationOf } from '../../store/reasons.js';
import { runningNotices } from '../actions/progress.js';
import {
  button,
  card,
  emptyNote,
  field,
  hiddenFields,
  notice,
  select,
  tabs,
} from '../components.js';
import {
  describeFilter,
  type FilterParameters,
  filterOf,
  filterParameters,
  SPANS,
  timeIn,
} from '../filter.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, counted, figure, html, verbatim } from '../markup.js';
import { PageRefusal } from '../refusal.js';
import { digits, type Visit } from '../visit.js';
import { causeTable, letterTable } from './causes.js';

const STATES = ['open', 'redriven', 'discarded', 'any'] as const;
const PAGE_SIZE = 25;
const MOST_CAUSES = 50;

export async function deadLetters({ store, query, operator, tasks }: Visit): Promise<ConsolePage> {
  const parameters = filterParameters(query, ['state', 'after']);
  const filter = filterOf(parameters);
  const state = STATES.find((name) => name === (query.state ?? 'open'));
  if (!state) throw new PageRefusal(400, `A state is one of ${STATES.join(', ')}.`);
  const after = query.after === undefined ? undefined : digits(query.after, 'An id');
  const [groups, uncertain, found] = await Promise.all([
    store.deadLetters.summary(filter),
    store.deadLetters.list({ ...filter, uncertain: true, limit: 1 }),
    store.deadLetters.list({ ...filter, state, order: 'newest', after, limit: PAGE_SIZE + 1 }),
  ]);
  const letters = found.slice(0, PAGE_SIZE);
  const here = (more: object) => address('dead-letters', { ...parameters, state, ...more });
  const needsResolving = uncertain.length > 0;
  const paging = [
    after !== undefined && button(here({}), 'Newest'),
    found.length > PAGE_SIZE && button(here({ after: letters.at(-1)?.id }), 'Older'),
  ].filter(Boolean);
  return {
    title: 'Dead letters',
    heading: html`Dead letters <span class="quiet">${figure(totalOf(groups))} open</span>`,
    section: 'dead-letters',
    actions: operator.act &&
      state === 'open' &&
      groups.length > 0 && [
        button(address('redrive', parameters), 'Redrive…', 'primary'),
        needsResolving && button(address('resolve', parameters), 'Resolve…'),
        button(address('discard', parameters), 'Discard…', 'danger'),
      ],
    content: [
      runningNotices(tasks),
      filterForm(parameters, groups, state),
      state === 'open' && after === undefined && causes(groups, parameters, needsResolving),
      card(
        'Newest first',
        [
          letters.length > 0
            ? letterTable(letters, state === 'open' && groups.length === 1)
            : emptyNote(`There are no ${state === 'any' ? '' : state} dead letters here.`),
          paging.length > 0 && html`<div class="inset"><div class="row">${paging}</div></div>`,
        ],
        tabs(
          'State',
          STATES.map((name) => [name, here({ state: name }), name === state]),
        ),
      ),
    ],
  };
}

function causes(
  groups: readonly DeadLetterGroup[],
  parameters: FilterParameters,
  needsResolving: boolean,
): Content {
  if (groups.length === 0) return undefined;
  const isCut = groups.length > MOST_CAUSES;
  const { meaning, cure } = explanationOf(groups[0].reason, needsResolving);
  return [
    groups.length === 1 && notice('plain', `${meaning} ${cure}`),
    card(
      isCut
        ? `The largest ${MOST_CAUSES} of ${figure(groups.length)} causes`
        : counted(groups.length, 'cause'),
      causeTable(groups.slice(0, MOST_CAUSES), parameters),
    ),
  ];
}

function filterForm(
  parameters: FilterParameters,
  groups: readonly DeadLetterGroup[],
  state: string,
): Content {
  const { consumer, reason, subject = '', within, since, until, ...others } = parameters;
  const timeInput = (name: string, value: string | undefined) =>
    html`<input type="datetime-local" step="1" name="${name}" value="${timeIn(value)?.toISOString().slice(0, 19)}">`;
  function choice(name: 'consumer' | 'reason', chosen: string | undefined) {
    const values = new Set([...groups.map((group) => group[name]), chosen ?? []].flat().sort());
    return select(
      name,
      [['', 'Any'], ...[...values].map((value): [string, string] => [value, value])],
      chosen,
    );
  }
  const spans = [...SPANS].map(([name, { label }]): [string, string] => [
    name,
    `In the last ${label}`,
  ]);
  const chips = describeFilter(parameters).map(
    ([name, text]) =>
      html`<a class="chip" title="Remove this filter" href="${address('dead-letters', { ...parameters, state, [name]: undefined })}">${text} <span class="quiet" role="img" aria-label="remove">×</span></a>`,
  );
  return [
    html`<form class="fields" aria-label="Filter">
${hiddenFields({ page: 'dead-letters', state, ...others })}
${field('Consumer', choice('consumer', consumer))}
${field('Reason', choice('reason', reason))}
${field('First seen', select('within', [['', 'At any time'], ...spans], within))}
${field('Or from (UTC)', timeInput('since', since))}
${field('Until (UTC)', timeInput('until', until))}
${field('Subject', html`<input name="subject" value="${verbatim(subject)}" autocapitalize="off">`)}
<button class="button">Filter</button>
</form>`,
    chips.length > 0 &&
      html`<div class="row">${chips}<a href="${address('dead-letters')}">Clear all</a></div>`,
  ];
}
