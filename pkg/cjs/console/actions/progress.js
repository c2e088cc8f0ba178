"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.progress = progress;
exports.stop = stop;
exports.runningNotices = runningNotices;
exports.report = report;
// The page of an action that has been confirmed: how far it is, and how it ended.
const components_js_1 = require("../components.js");
const layout_js_1 = require("../layout.js");
const markup_js_1 = require("../markup.js");
const causes_js_1 = require("../pages/causes.js");
const REFRESH_SECONDS = 2;
const MOST_SKIPPED_SHOWN = 100;
async function progress({ tasks, query, operator }) {
    const task = tasks.find(query.task ?? '');
    if (!task) {
        const why = (0, markup_js_1.html) `Another instance runs it, or this one was restarted. This page keeps looking. <a href="${(0, markup_js_1.address)('dead-letters')}">The dead letters</a> show what is still open.`;
        const title = 'This instance does not know of that action';
        return { title, status: 404, refreshSeconds: REFRESH_SECONDS, content: (0, components_js_1.notice)('warn', why) };
    }
    const { title, end, done, total } = task;
    const about = (0, components_js_1.card)('Details', (0, components_js_1.facts)({ By: task.actor, Begun: (0, markup_js_1.timeAndAge)(task.startedAt) }));
    if (end) {
        const result = 'report' in end
            ? end.report
            : (0, components_js_1.notice)('bad', [end.failure, done > 0 && ` It had dealt with ${(0, markup_js_1.figure)(done)} in all.`]);
        return {
            title,
            content: [result, about, (0, markup_js_1.html) `<div>${(0, components_js_1.button)(task.back, 'Continue', 'primary')}</div>`],
        };
    }
    const stopButton = operator.act && total > 1 && (0, markup_js_1.html) `<button class="button">Stop</button>`;
    // Each refresh loses the focus. Beginning here, one Tab reaches the button.
    const form = (0, markup_js_1.html) `<form class="card inset" method="post" action="${(0, markup_js_1.address)('stop', { task: task.id })}" tabindex="-1" autofocus>
<p role="status"><b>${(0, markup_js_1.figure)(done)} of ${(0, markup_js_1.figure)(total)}.</b> ${task.stop.signal.aborted ? 'Stopping.' : 'It goes on if you leave this page.'}</p>
<progress max="${total}" value="${done}" aria-label="${title}"></progress>
<div>${stopButton}</div>
</form>`;
    return { title, refreshSeconds: REFRESH_SECONDS, content: [form, about] };
}
async function stop({ tasks, query: { task = '' } }) {
    await tasks.stop(task);
    return (0, layout_js_1.redirect)((0, markup_js_1.address)('progress', { task }));
}
function runningNotices(tasks) {
    return tasks
        .running()
        .map(({ id, title, actor, done }) => (0, components_js_1.notice)('plain', (0, markup_js_1.html) `Under way: <a href="${(0, markup_js_1.address)('progress', { task: id })}">${title}</a>, by ${actor}. ${(0, markup_js_1.figure)(done)} done.`));
}
/** How an action on dead letters ended. `verb` is in the past tense. */
function report(verb, task, skipped = []) {
    const left = task.total - task.done;
    const rest = task.stop.signal.aborted
        ? `It was stopped, with ${(0, markup_js_1.figure)(left)} to go.`
        : `The other ${(0, markup_js_1.figure)(left)} no longer matched.`;
    return [
        (0, components_js_1.notice)(left > 0 || skipped.length > 0 ? 'warn' : 'good', [
            (0, markup_js_1.html) `<b>${verb} ${(0, markup_js_1.counted)(task.done - skipped.length, 'dead letter')}.</b> `,
            skipped.length > 0 && `Skipped ${(0, markup_js_1.figure)(skipped.length)}. `,
            left > 0 && rest,
        ]),
        skipped.length > 0 &&
            (0, components_js_1.card)(skipped.length > MOST_SKIPPED_SHOWN
                ? `The first ${MOST_SKIPPED_SHOWN} that were skipped`
                : 'Skipped', (0, components_js_1.table)(skipped.slice(0, MOST_SKIPPED_SHOWN), [
                { label: 'Id', kind: 'short', cell: ({ id }) => (0, causes_js_1.letterLink)(id) },
                { label: 'Because', cell: ({ reason }) => reason },
                { label: 'Detail', cell: ({ detail }) => detail },
            ])),
    ];
}
