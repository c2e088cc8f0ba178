// The form that confirms an action, and the code that limits the action to the dead letters that
// the operator was shown.
import { randomUUID } from 'node:crypto';
import type { DeadLetterFilter } from '../../store/dead-letter-filter.js';
import type { DeadLetterGroup } from '../../store/dead-letters.js';
import type { Store } from '../../store/store.js';
import { button, card, hiddenFields, notice } from '../components.js';
import { describeFilter, type FilterParameters, filterParameters } from '../filter.js';
import { type ConsolePage, redirect } from '../layout.js';
import {
  address,
  type Content,
  counted,
  figure,
  type Html,
  html,
  type Parameters,
} from '../markup.js';
import { causeTable } from '../pages/causes.js';
import { PageRefusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { packIds, unpackIds } from './id-list.js';
import { progress, type Skipped } from './progress.js';
import type { Plan, Task } from './tasks.js';

interface Confirmation {
  readonly action: string;
  /** Hidden fields that are posted with the form, such as the counts that were shown. */
  readonly fields: Parameters;
  readonly content: Content;
  readonly label: string;
  readonly isFinal?: boolean;
  readonly back: string;
  /** An extra button. */
  readonly other?: Content;
}

export function confirmationForm({
  action,
  fields,
  content,
  label,
  isFinal,
  back,
  other,
}: Confirmation): Html {
  return html`<form class="card inset" method="post" action="${action}">
${hiddenFields({ ...fields, task: randomUUID() })}
${content}
<div class="row"><button class="button ${isFinal ? 'danger' : 'primary'}">${label}</button>${other}${button(back, 'Cancel')}</div>
</form>`;
}

export async function begin(
  visit: Visit,
  plan: Omit<Plan, 'actor'>,
): Promise<ConsolePage | Response> {
  const { tasks, form, operator } = visit;
  const id = form.get('task') ?? '';
  if (!/^[\w-]{36}$/.test(id)) throw new PageRefusal(400, 'This action has not been confirmed.');
  await tasks.start(id, { ...plan, actor: operator.name });
  // If the task has already ended, show its result now. A redirect may reach another instance of
  // the console, which does not know the task.
  const query = {
    task: id,
    subject: visit.query.page === 'erase' ? undefined : visit.query.subject,
  };
  if (tasks.find(id)?.end) return progress({ ...visit, query });
  return redirect(address('progress', query));
}

export function backTo(parameters: FilterParameters): string {
  return parameters.id
    ? address('dead-letter', { id: parameters.id })
    : address('dead-letters', parameters);
}

const MOST_CAUSES = 10;

/** The dead letters that an action will affect, and their causes. */
export interface Counted {
  readonly groups: readonly DeadLetterGroup[];
  readonly ids: readonly string[];
}

export async function countLetters(
  { deadLetters }: Store,
  filter: DeadLetterFilter,
): Promise<Counted> {
  const [groups, ids] = await Promise.all([deadLetters.summary(filter), deadLetters.ids(filter)]);
  return { groups, ids };
}

/**
 * The page that confirms `verb`. Its form carries the letters' ids, and the action affects only
 * those letters.
 */
export function confirmLetters(
  verb: 'Redrive' | 'Resolve' | 'Discard',
  parameters: FilterParameters,
  { groups, ids }: Counted,
  content: Content,
): ConsolePage {
  const label = `${verb} ${counted(ids.length, 'dead letter')}`;
  const chips = describeFilter(parameters).map(
    ([, text]) => html`<span class="chip">${text}</span>`,
  );
  const title =
    groups.length > MOST_CAUSES
      ? `The largest ${MOST_CAUSES} of ${figure(groups.length)} causes`
      : counted(groups.length, 'cause');
  return {
    title: `${label}?`,
    section: 'dead-letters',
    content: [
      html`<div class="row">${chips.length > 0 ? chips : html`<span class="chip">No filter</span>`}</div>`,
      card(title, causeTable(groups.slice(0, MOST_CAUSES), parameters)),
      confirmationForm({
        action: address(verb.toLowerCase(), parameters),
        fields: { ids: packIds(ids) },
        content,
        label,
        isFinal: verb === 'Discard',
        back: backTo(parameters),
      }),
    ],
  };
}

/** The page that is shown instead of a confirmation when the action is not possible. */
export function cannot(title: string, why: Content, back: string): ConsolePage {
  return {
    title,
    section: 'dead-letters',
    content: [notice('warn', why), html`<div>${button(back, 'Back')}</div>`],
  };
}

const IDS_IN_A_BATCH = 500;

interface LetterAction extends Pick<Plan, 'next'> {
  /**
   * Acts on letters that were open a moment ago, and returns the letters that it skipped. It may
   * update `task.done` as it goes.
   */
  act(ids: string[], task: Task): Promise<Skipped[]>;
  report(task: Task, skipped: Skipped[]): Content;
}

export function beginOnLetters(
  visit: Visit,
  verb: string,
  { act, report, next }: LetterAction,
): Promise<ConsolePage | Response> {
  const { store, form, query } = visit;
  const confirmed = unpackIds(form.get('ids'));
  const { subject, ...shared } = filterParameters(query);
  return begin(visit, {
    title: `${verb} ${counted(confirmed.length, 'dead letter')}`,
    total: confirmed.length,
    back: backTo(shared),
    next,
    async run(task) {
      const skipped: Skipped[] = [];
      for (let at = 0; at < confirmed.length && !task.stop.signal.aborted; at += IDS_IN_A_BATCH) {
        const ids = confirmed.slice(at, at + IDS_IN_A_BATCH);
        const letters = await store.deadLetters.list({ ids, state: 'any', limit: ids.length });
        const states = new Map(letters.map(({ id, state }) => [id, state]));
        const open = ids.filter((id) => states.get(id) === 'open');
        for (const id of ids.filter((one) => states.get(one) !== 'open')) {
          skipped.push({
            id,
            reason: 'NO_LONGER_OPEN',
            detail: `It was ${states.get(id) ?? 'pruned'}.`,
          });
        }
        const before = at + ids.length - open.length;
        task.done = before;
        if (open.length > 0) skipped.push(...(await act(open, task)));
        // An action that was stopped in the middle of the batch has set `task.done` itself.
        if (!task.isCutShort) task.done = before + open.length;
      }
      return report(task, skipped);
    },
  });
}
