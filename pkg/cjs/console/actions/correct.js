"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.editBody = editBody;
exports.checkCorrection = checkCorrection;
exports.correct = correct;
// Edit a dead letter's body, see it pass its contract, and redrive it.
const errors_js_1 = require("../../errors.js");
const index_js_1 = require("../../index.js");
const correction_js_1 = require("../../store/correction.js");
const wording_js_1 = require("../../store/wording.js");
const characters_js_1 = require("../body/characters.js");
const faults_js_1 = require("../body/faults.js");
const outline_js_1 = require("../body/outline.js");
const view_js_1 = require("../body/view.js");
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const dead_letter_js_1 = require("../pages/dead-letter.js");
const refusal_js_1 = require("../refusal.js");
const confirmation_js_1 = require("./confirmation.js");
const redrive_js_1 = require("./redrive.js");
async function editBody(visit) {
    const letter = await (0, dead_letter_js_1.findLetter)(visit, true);
    const { id, consumer, state, body, correctedBody = body } = letter;
    const known = visit.consumers.get(consumer);
    const obstacles = [
        !known?.transport && (0, redrive_js_1.lacking)('transport', consumer),
        !known?.contract && !known?.consumer && (0, redrive_js_1.lacking)('contract', consumer),
    ].filter(Boolean);
    if (state !== 'open' || !body || !correctedBody)
        return cannotCorrect(id, `It was ${state}.`);
    if (obstacles.length > 0)
        return cannotCorrect(id, obstacles);
    if (correctedBody.length > outline_js_1.MAX_OUTLINED_BYTES) {
        return cannotCorrect(id, 'It is over 1 MiB. Download it, edit the file, and redrive it with the command.');
    }
    const { message, contract } = (0, faults_js_1.openBody)(body, letter, known);
    const lines = (0, outline_js_1.outline)(correctedBody);
    const text = lines ? (0, outline_js_1.indented)(lines) : (0, characters_js_1.looksBinary)(correctedBody) ? '' : (0, characters_js_1.textOf)(correctedBody);
    return editor(id, text, (0, components_js_1.card)('Original body', (0, view_js_1.bodyView)(message, (0, faults_js_1.storedFaults)(letter, message, contract))));
}
function cannotCorrect(id, why) {
    return (0, confirmation_js_1.cannot)(`Dead letter ${id} cannot be corrected here`, why, (0, confirmation_js_1.backTo)({ id }));
}
function editor(id, text, beside, above) {
    const rows = Math.max(8, Math.min(24, text.split('\n', 24).length + 1));
    // A browser drops the line break after the opening tag, and would otherwise drop the text's first.
    const area = (0, markup_js_1.html) `<textarea name="body" rows="${rows}" required spellcheck="false" autocapitalize="off" autocomplete="off">
${(0, markup_js_1.multiline)(text)}</textarea>`;
    return {
        title: `Correct dead letter ${id}`,
        section: 'dead-letters',
        content: [
            above,
            (0, markup_js_1.html) `<div class="halves">${beside}<form class="card inset" method="post" action="${(0, markup_js_1.address)('edit', { id })}">
${(0, components_js_1.field)("Corrected body. It must pass the contract, and keep the job's key and subject.", area)}
<div class="row"><button class="button primary">Check</button>${(0, components_js_1.button)((0, confirmation_js_1.backTo)({ id }), 'Cancel')}</div>
</form></div>`,
        ],
    };
}
/** The editor's indentation is taken out again, since it would count toward the size limit. */
function correctionOf({ form, consumers }, letter) {
    const { transport: to, ...reader } = consumers.get(letter.consumer) ?? {};
    if (!to || !(reader.contract || reader.consumer)) {
        throw new refusal_js_1.Refusal(400, 'The console has no transport or no contract for that consumer.');
    }
    const typed = Buffer.from(form.get('body') ?? '');
    const lines = (0, outline_js_1.outline)(typed, Infinity);
    return { ...reader, to, body: lines ? Buffer.from((0, outline_js_1.compact)(lines)) : typed };
}
async function checkCorrection(visit) {
    const letter = await (0, dead_letter_js_1.findLetter)(visit, false);
    const { id } = letter;
    const correction = correctionOf(visit, letter);
    try {
        await visit.store.deadLetters.correct(id, { ...correction, dryRun: true });
    }
    catch (error) {
        const { message } = (0, faults_js_1.openBody)(correction.body, letter, visit.consumers.get(letter.consumer));
        return {
            ...editor(id, visit.form.get('body') ?? '', ...objection(error, message)),
            status: 422,
        };
    }
    const label = 'Redrive 1 dead letter with this body';
    return {
        title: `${label}?`,
        section: 'dead-letters',
        content: [
            (0, components_js_1.notice)('good', "It passes the contract, and keeps the job's key and subject."),
            (0, components_js_1.card)('Corrected body', (0, view_js_1.bodyView)(correction.body, [])),
            (0, confirmation_js_1.confirmationForm)({
                action: (0, markup_js_1.address)('correct', { id }),
                fields: { body: correction.body.toString() },
                content: (0, markup_js_1.html) `<p>Dead letter ${id} keeps its original body too, and its history will name you.</p>`,
                label,
                back: (0, confirmation_js_1.backTo)({ id }),
            }),
        ],
    };
}
/** The body with its faults marked, and the same in words. */
function objection(error, message) {
    const sent = (faults) => (0, components_js_1.card)('What you sent', (0, view_js_1.bodyView)(message, faults));
    if ((0, errors_js_1.is)(error, correction_js_1.CorrectionError))
        return [sent([]), (0, components_js_1.notice)('bad', error.message)];
    if (!(0, errors_js_1.is)(error, index_js_1.InvalidMessageError))
        throw error;
    const issues = error.issues.map(({ path, message }) => (0, markup_js_1.html) `<p>${(0, components_js_1.code)((0, wording_js_1.pathText)(path))} ${message}</p>`);
    return [
        sent((0, faults_js_1.faultsOf)(error)),
        (0, components_js_1.notice)('bad', [(0, markup_js_1.html) `<p><b>The contract refuses it.</b> ${error.hint}</p>`, issues]),
    ];
}
async function correct(visit) {
    const letter = await (0, dead_letter_js_1.findLetter)(visit, false);
    const { id } = letter;
    const correction = correctionOf(visit, letter);
    return (0, confirmation_js_1.begin)(visit, {
        title: `Correct dead letter ${id}`,
        total: 1,
        back: (0, confirmation_js_1.backTo)({ id }),
        async run({ actor }) {
            await visit.store.deadLetters.correct(id, { ...correction, actor });
            return (0, components_js_1.notice)('good', (0, markup_js_1.html) `<b>Redrove 1 dead letter with its corrected body.</b>`);
        },
    });
}
