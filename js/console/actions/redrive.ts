import { setTimeout as sleep } from 'node:timers/promises';
import { type DeadLetterGroup, totalOf } from '../../store/dead-letters.js';
import { bodyView } from '../body/view.js';
import { button, card, field, notice, table } from '../components.js';
import { type FilterParameters, filterOf, filterParameters, narrowedTo } from '../filter.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, counted, figure, html } from '../markup.js';
import { PageRefusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { backTo, beginOnLetters, cannot, confirmLetters, countLetters } from './confirmation.js';
import { report } from './progress.js';

const DEFAULT_RATE = 50;
const LEAST_RATE = 0.01;

/** Says that the console has no transport or contract for a consumer, and how to give it one. */
export function lacking(what: 'transport' | 'contract', consumer: string): Content {
  const flag =
    what === 'transport' ? `--to ${consumer}=queue.js` : `--contract ${consumer}=contract.js`;
  return html`<p><b>The console has no ${what} for <bdi>${consumer}</bdi>.</b> Start it with <code>${flag}</code>, or give createConsole <code>consumers: { '${consumer}': { ${what} } }</code>.</p>`;
}

export async function confirmRedrive(visit: Visit): Promise<ConsolePage> {
  const { store, query, consumers } = visit;
  const parameters = filterParameters(query);
  const filter = filterOf(parameters);
  const [{ groups: all, ids: allIds }, { groups: uncertain, ids: uncertainIds }] =
    await Promise.all([
      countLetters(store, filter),
      countLetters(store, { ...filter, uncertain: true }),
    ]);
  const receiverOf = ({ consumer, router }: DeadLetterGroup) =>
    router === undefined || (consumers.has(consumer) && !consumers.has(router)) ? consumer : router;
  if (all.some((group) => receiverOf(group) !== receiverOf(all[0])))
    return chooseConsumer(all, receiverOf, parameters);
  const leftIds = new Set(uncertainIds);
  const ids = allIds.filter((id) => !leftIds.has(id));
  const groups = subtract(all, uncertain);
  const leftOut =
    uncertain.length > 0 &&
    html`<p>Left out until an uncertain step is <a href="${address('resolve', parameters)}">resolved</a>: ${counted(totalOf(uncertain), 'dead letter')}.</p>`;
  const back = backTo(parameters);
  if (groups.length === 0 || ids.length === 0)
    return cannot('Nothing to redrive', leftOut || 'No open dead letter matches.', back);
  const consumer = receiverOf(groups[0]);
  if (!consumers.get(consumer)?.transport)
    return cannot('Redrive needs a transport', lacking('transport', consumer), back);
  // If the filter names one route, it must not widen to all the routes of that route's router.
  const scope =
    (parameters.consumer ?? consumer) === consumer ? { consumer } : { router: consumer };
  const rate = html`<input name="perSecond" type="number" min="${LEAST_RATE}" step="any" value="${DEFAULT_RATE}" placeholder="No limit">`;
  return confirmLetters('Redrive', { ...parameters, ...scope }, { groups, ids }, [
    html`<p>Each is sent to the queue of <bdi>${consumer}</bdi> again, with fresh attempts. Steps that are done are not repeated.</p>`,
    await whatIsSent(visit, ids),
    leftOut && notice('warn', leftOut),
    ids.length > 1 && html`<div class="fields">${field('Messages a second', rate)}</div>`,
  ]);
}

async function whatIsSent({ store, operator }: Visit, ids: readonly string[]): Promise<Content> {
  if (ids.length > 1)
    return html`<p>One that has been corrected is sent with its corrected body.</p>`;
  const letter = await store.deadLetters.show(ids[0]);
  if (!letter?.isCorrected) return html`<p>It is sent with its original body.</p>`;
  const shown = operator.readBodies
    ? await store.deadLetters.show(ids[0], { body: true })
    : undefined;
  return [
    notice('warn', 'It has been corrected, and is sent with its corrected body.'),
    shown?.correctedBody && bodyView(shown.correctedBody, []),
  ];
}

/**
 * Subtracts the counts of `some` from `all`, cause by cause. That is quicker than another query
 * about every letter's steps.
 */
function subtract(all: readonly DeadLetterGroup[], some: readonly DeadLetterGroup[]) {
  const causeOf = ({ filter }: DeadLetterGroup) => JSON.stringify(narrowedTo(filter));
  const counts = new Map(some.map((group) => [causeOf(group), group.count]));
  return all
    .map((group) => ({ ...group, count: group.count - (counts.get(causeOf(group)) ?? 0) }))
    .filter(({ count }) => count > 0);
}

function chooseConsumer(
  groups: readonly DeadLetterGroup[],
  receiverOf: (group: DeadLetterGroup) => string,
  parameters: FilterParameters,
): ConsolePage {
  const names = [...new Set(groups.map(receiverOf))];
  const countOf = (name: string) => totalOf(groups.filter((group) => receiverOf(group) === name));
  return {
    title: 'Redrive for which consumer?',
    section: 'dead-letters',
    content: [
      card(
        'Each consumer has its own queue',
        table(names, [
          {
            label: 'Consumer',
            cell: (consumer) =>
              html`<a href="${address('redrive', { ...parameters, consumer })}">${consumer}</a>`,
          },
          { label: 'Dead letters', kind: 'number', cell: (name) => figure(countOf(name)) },
        ]),
      ),
      html`<div>${button(backTo(parameters), 'Cancel')}</div>`,
    ],
  };
}

export async function redrive(visit: Visit): Promise<ConsolePage | Response> {
  const { consumer = '', router = consumer } = filterParameters(visit.query);
  const to = (visit.consumers.get(router) ?? visit.consumers.get(consumer))?.transport;
  if (!to) throw new PageRefusal(400, 'The console has no transport for that consumer.');
  const perSecond = Number(visit.form.get('perSecond') || Infinity);
  if (!(perSecond >= LEAST_RATE))
    throw new PageRefusal(400, `The rate must be at least ${LEAST_RATE}.`);
  let hasSent = false;
  return beginOnLetters(visit, 'Redrive', {
    async act(ids, task) {
      const { actor, stop, done: before } = task;
      const { signal } = stop;
      // The store paces the sends within a batch. This is the pause between two batches.
      if (hasSent) await sleep(1000 / perSecond, undefined, { signal }).catch(() => {});
      hasSent = true;
      // The transport leads to this consumer's queue, so no other consumer's letter may go through
      // it.
      const result = await visit.store.deadLetters.redrive(
        { ids, consumer: consumer || router },
        {
          ...{ to, perSecond, actor, signal },
          onProgress(progress) {
            task.done = before + progress.redriven + progress.skipped;
          },
        },
      );
      task.isCutShort = result.stopped === true;
      const reached = new Set([...result.redriven, ...result.skipped.map(({ id }) => id)]);
      const gone = result.stopped ? [] : ids.filter((id) => !reached.has(id));
      return [...result.skipped, ...gone.map((id) => ({ id, reason: 'NO_LONGER_OPEN' }))];
    },
    report: (task, skipped) => report('Redrove', task, skipped),
  });
}
