// The page of a confirmed action, which shows its progress and then its result.
import { button, card, facts, notice, table } from '../components.js';
import { type ConsolePage, redirect } from '../layout.js';
import { address, type Content, counted, figure, html, timeAndAge } from '../markup.js';
import { letterLink } from '../pages/causes.js';
import type { Visit } from '../visit.js';
import type { Task, Tasks } from './tasks.js';

const REFRESH_SECONDS = 2;
const MOST_SKIPPED_SHOWN = 100;

export async function progress({ tasks, query, operator }: Visit): Promise<ConsolePage> {
  const task = tasks.find(query.task ?? '');
  if (!task) {
    const why = html`Another instance runs it, or this one was restarted. This page keeps looking. <a href="${address('dead-letters')}">The dead letters</a> show what is still open.`;
    const title = 'This instance does not know of that action';
    return { title, status: 404, refreshSeconds: REFRESH_SECONDS, content: notice('warn', why) };
  }
  const { title, end, done, total, next } = task;
  const { subject } = query;
  const about = card('Details', facts({ By: task.actor, Begun: timeAndAge(task.startedAt) }));
  if (end) {
    const result =
      'report' in end
        ? end.report
        : notice('bad', [end.failure, done > 0 && ` It had dealt with ${figure(done)} in all.`]);
    // The filter's subject is personal data, so it is kept in this page's address and not with the
    // task.
    const withSubject = (to: string) =>
      subject ? `${to}&${new URLSearchParams({ subject })}` : to;
    const buttons = [
      next &&
        'report' in end &&
        operator.act &&
        button(withSubject(next.address), next.label, 'primary'),
      button(withSubject(task.back), 'Continue', next ? '' : 'primary'),
    ];
    return { title, content: [result, about, html`<div class="row">${buttons}</div>`] };
  }
  const stopButton = operator.act && total > 1 && html`<button class="button">Stop</button>`;
  // Each refresh resets the focus. With `autofocus` on the form, one Tab reaches the Stop button.
  const form = html`<form class="card inset" method="post" action="${address('stop', { task: task.id, subject })}" tabindex="-1" autofocus>
<p role="status"><b>${figure(done)} of ${figure(total)}.</b> ${task.stop.signal.aborted ? 'Stopping.' : 'It goes on if you leave this page.'}</p>
<progress max="${total}" value="${done}" aria-label="${title}"></progress>
<div>${stopButton}</div>
</form>`;
  return { title, refreshSeconds: REFRESH_SECONDS, content: [form, about] };
}

export async function stop({ tasks, query: { task = '', subject } }: Visit): Promise<Response> {
  await tasks.stop(task);
  return redirect(address('progress', { task, subject }));
}

export function runningNotices(tasks: Tasks): Content {
  return tasks
    .running()
    .map(({ id, title, actor, done }) =>
      notice(
        'plain',
        html`Under way: <a href="${address('progress', { task: id })}">${title}</a>, by ${actor}. ${figure(done)} done.`,
      ),
    );
}

export interface Skipped {
  readonly id: string;
  readonly reason: string;
  readonly detail?: string;
}

/** How an action on dead letters ended. `verb` is in the past tense. */
export function report(verb: string, task: Task, skipped: readonly Skipped[] = []): Content {
  const left = task.total - task.done;
  return [
    notice(left > 0 || skipped.length > 0 ? 'warn' : 'good', [
      html`<b>${verb} ${counted(task.done - skipped.length, 'dead letter')}.</b> `,
      skipped.length > 0 && `Skipped ${figure(skipped.length)}. `,
      left > 0 && `It was stopped, with ${figure(left)} to go. Those are still open.`,
    ]),
    skipped.length > 0 &&
      card(
        skipped.length > MOST_SKIPPED_SHOWN
          ? `The first ${MOST_SKIPPED_SHOWN} that were skipped`
          : 'Skipped',
        table(skipped.slice(0, MOST_SKIPPED_SHOWN), [
          { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
          { label: 'Because', cell: ({ reason }) => reason },
          { label: 'Detail', cell: ({ detail }) => detail },
        ]),
      ),
  ];
}
