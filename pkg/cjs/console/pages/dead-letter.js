"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.withBody = exports.deadLetter = void 0;
exports.findLetter = findLetter;
exports.download = download;
const wording_js_1 = require("../../store/wording.js");
const faults_js_1 = require("../body/faults.js");
const view_js_1 = require("../body/view.js");
const components_js_1 = require("../components.js");
const layout_js_1 = require("../layout.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const visit_js_1 = require("../visit.js");
const job_js_1 = require("./job.js");
const reasons_js_1 = require("./reasons.js");
const timeline_js_1 = require("./timeline.js");
async function findLetter({ store, query }, body) {
    const letter = await store.deadLetters.show((0, visit_js_1.digits)(query.id, 'An id'), { body });
    if (letter)
        return letter;
    throw new refusal_js_1.Refusal(404, `There is no dead letter ${query.id}. It may have been pruned.`);
}
const deadLetter = (visit) => letterPage(visit, false);
exports.deadLetter = deadLetter;
const withBody = (visit) => letterPage(visit, true);
exports.withBody = withBody;
async function download(visit) {
    const { id, state, body } = await findLetter(visit, true);
    if (!body)
        throw new refusal_js_1.Refusal(404, `Dead letter ${id} was ${state}, and its body removed.`);
    return (0, layout_js_1.respond)(body, 200, {
        'content-type': 'application/octet-stream',
        'content-disposition': `attachment; filename="dead-letter-${id}.bin"`,
    });
}
async function letterPage(visit, showsBody) {
    const letter = await findLetter(visit, showsBody);
    const { id, state, uncertainSteps } = letter;
    const events = await visit.store.deadLetters.history(id);
    const { meaning, cure, needsCorrecting } = (0, reasons_js_1.explanationOf)(letter.reason);
    const isUncertain = uncertainSteps.length > 0;
    return {
        title: `Dead letter ${id}`,
        heading: (0, markup_js_1.html) `Dead letter ${id} ${(0, components_js_1.stateBadge)(state)}`,
        section: 'dead-letters',
        actions: visit.operator.act &&
            state === 'open' && [
            isUncertain
                ? (0, components_js_1.button)((0, markup_js_1.address)('resolve', { id }), 'Resolve…', 'primary')
                : (0, components_js_1.button)((0, markup_js_1.address)('redrive', { id }), 'Redrive…', needsCorrecting ? '' : 'primary'),
            !isUncertain &&
                visit.operator.readBodies &&
                (0, components_js_1.button)((0, markup_js_1.address)('edit', { id }), 'Correct…', needsCorrecting ? 'primary' : ''),
            (0, components_js_1.button)((0, markup_js_1.address)('discard', { id }), 'Discard…', 'danger'),
        ],
        content: [
            state === 'open' &&
                (0, components_js_1.notice)('plain', [
                    (0, markup_js_1.html) `<p><b>${meaning}</b> ${letter.reason === 'OUTCOME_UNKNOWN' && !isUncertain ? 'That has been resolved, so redrive it.' : cure}</p>`,
                    letter.hint && (0, markup_js_1.html) `<p>${letter.hint}</p>`,
                ]),
            (0, components_js_1.card)('Details', details(letter)),
            showsBody && letter.body ? contents(visit, letter, letter.body) : closedBody(visit, letter),
            (0, components_js_1.card)('History', (0, timeline_js_1.timeline)(events, id)),
        ],
    };
}
function details(letter) {
    const { consumer, reason, jobKey, identifiers, issues, uncertainSteps, deliveries } = letter;
    const faults = issues.map(({ path, keyword }) => (0, markup_js_1.html) `<span class="pair">${(0, components_js_1.code)((0, wording_js_1.pathText)(path))} <span class="quiet">${keyword}</span></span> `);
    return (0, components_js_1.facts)({
        Reason: (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('dead-letters', { consumer, reason })}">${reason}</a>`,
        Consumer: (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('overview', { consumer })}">${consumer}</a>`,
        Job: jobKey
            ? (0, job_js_1.jobLink)({ jobKey, identifiers })
            : (0, markup_js_1.html) `<span class="quiet">Its key could not be read</span>`,
        Type: letter.type,
        'At fault': faults.length > 0 && faults,
        Error: faults.length === 0 && (0, components_js_1.code)((0, wording_js_1.errorText)(letter.error)),
        Uncertain: uncertainSteps.length > 0 && uncertainSteps.join(', '),
        Version: letter.version,
        Size: (0, markup_js_1.counted)(letter.bytes, 'byte'),
        'Message id': (0, components_js_1.code)(letter.messageId),
        'First seen': (0, markup_js_1.timeAndAge)(letter.createdAt),
        'Last seen': deliveries > 1 && [
            (0, markup_js_1.timeAndAge)(letter.lastSeenAt),
            `, ${(0, markup_js_1.figure)(deliveries)} times in all`,
        ],
    });
}
function closedBody({ operator }, { id, state }) {
    if (state === 'discarded' || state === 'erased') {
        return (0, components_js_1.card)('Body', (0, components_js_1.emptyNote)(`It was removed when the dead letter was ${state}.`));
    }
    const show = operator.readBodies
        ? (0, components_js_1.button)(`${(0, markup_js_1.address)('body', { id })}#body`, 'Show the body')
        : (0, markup_js_1.html) `<span>You may not read bodies.</span>`;
    return (0, components_js_1.card)('Body', (0, markup_js_1.html) `<div class="inset"><div class="row">${show}<span class="quiet">The body, and the error's message and stack, may hold personal data.</span></div></div>`);
}
function contents({ consumers }, letter, body) {
    const { id, correctedBody, errorMessage, stack } = letter;
    const { message, contract } = (0, faults_js_1.openBody)(body, letter, consumers.get(letter.consumer));
    const title = [
        correctedBody ? 'Original body' : 'Body',
        !message.equals(body) && ', inside its envelope',
    ];
    const links = (0, markup_js_1.html) `<div class="row">${(0, components_js_1.button)((0, markup_js_1.address)('download', { id }), 'Download')}${(0, components_js_1.button)((0, markup_js_1.address)('dead-letter', { id }), 'Hide')}</div>`;
    const cut = body.length < letter.bytes &&
        (0, components_js_1.emptyNote)(`Only the first ${(0, markup_js_1.counted)(body.length, 'byte')} were kept.`);
    const error = [!stack?.includes(errorMessage ?? '') && errorMessage, stack].map((text) => text && (0, markup_js_1.html) `<pre>${(0, markup_js_1.multiline)(text)}</pre>`);
    return [
        (0, components_js_1.card)((0, markup_js_1.html) `<span id="body">${title}</span>`, [(0, view_js_1.bodyView)(message, (0, faults_js_1.storedFaults)(letter, message, contract)), cut], links),
        correctedBody && (0, components_js_1.card)('Corrected body', (0, view_js_1.bodyView)(correctedBody, [])),
        error.some(Boolean) && (0, components_js_1.card)('Error', (0, markup_js_1.html) `<div class="inset">${error}</div>`),
    ];
}
