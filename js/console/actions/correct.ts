// The pages on which an operator edits a dead letter's body, checks it against its contract, and
// redrives it.
import { is } from '../../errors.js';
import { InvalidMessageError } from '../../index.js';
import { messageBehind, offloaderOfConsumer } from '../../store/correction.js';
import { CorrectionError } from '../../store/correction-error.js';
import type { DeadLetter } from '../../store/dead-letters.js';
import { pathText } from '../../store/wording.js';
import { looksBinary, textOf } from '../body/characters.js';
import { faultsOf, openBody, storedFaults } from '../body/faults.js';
import { compact, indented, MAX_OUTLINED_BYTES, outline } from '../body/outline.js';
import { type BodyFault, bodyView } from '../body/view.js';
import { button, card, code, field, notice } from '../components.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, html, multiline } from '../markup.js';
import { knownOf } from '../options.js';
import { findLetter } from '../pages/dead-letter.js';
import { PageRefusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { backTo, begin, cannot, confirmationForm } from './confirmation.js';
import { lacking } from './redrive.js';

export async function editBody(visit: Visit): Promise<ConsolePage> {
  const letter = await findLetter(visit, true);
  const { id, consumer, router, state } = letter;
  const known = knownOf(visit.consumers, letter);
  const body =
    letter.body && (await messageBehind(letter.body, offloaderOfConsumer(known.consumer)));
  const { correctedBody = body } = letter;
  const obstacles = [
    !known.transport && lacking('transport', router ?? consumer),
    !(known.contract ?? known.catalog ?? known.consumer) && lacking('contract', router ?? consumer),
  ].filter(Boolean);
  if (state !== 'open' || !body || !correctedBody) return cannotCorrect(id, `It was ${state}.`);
  if (obstacles.length > 0) return cannotCorrect(id, obstacles);
  if (correctedBody.length > MAX_OUTLINED_BYTES) {
    return cannotCorrect(
      id,
      'It is over 1 MiB. Download it, edit the file, and redrive it with the command.',
    );
  }
  const { message, contract } = openBody(body, letter, known);
  // The form has a body when the operator comes back from the confirmation page to edit again.
  const draft = visit.form.has('body') ? Buffer.from(editedTextIn(visit.form)) : correctedBody;
  const lines = outline(draft);
  const text = lines ? indented(lines) : looksBinary(draft) ? '' : textOf(draft);
  return editor(
    id,
    text,
    card('Original body', bodyView(message, storedFaults(letter, message, contract))),
  );
}

function cannotCorrect(id: string, why: Content): ConsolePage {
  return cannot(`Dead letter ${id} cannot be corrected here`, why, backTo({ id }));
}

function editor(id: string, text: string, beside: Content, above?: Content): ConsolePage {
  const rows = Math.max(8, Math.min(24, text.split('\n', 24).length + 1));
  // A browser drops a line break right after `<textarea>`. This one is there so that a line break
  // at the start of the text is kept.
  const area = html`<textarea name="body" rows="${rows}" required spellcheck="false" autocapitalize="off">
${multiline(text)}</textarea>`;
  return {
    title: `Correct dead letter ${id}`,
    section: 'dead-letters',
    content: [
      above,
      html`<div class="halves">${beside}<form class="card inset" method="post" action="${address('edit', { id })}">
${field("Corrected body. It must pass the contract, and keep the job's key and subject.", area)}
<div class="row"><button class="button primary">Check</button>${button(backTo({ id }), 'Cancel')}</div>
</form></div>`,
    ],
  };
}

/** A browser sends each line break as CR LF. */
const editedTextIn = (form: URLSearchParams) => (form.get('body') ?? '').replaceAll('\r\n', '\n');

/**
 * The corrected body and where to send it. The editor's indentation is removed, because it would
 * count toward the size limit.
 */
function correctionOf({ form, consumers }: Visit, letter: DeadLetter) {
  const { transport: to, ...reader } = knownOf(consumers, letter);
  if (!to || !(reader.contract ?? reader.catalog ?? reader.consumer)) {
    throw new PageRefusal(400, 'The console has no transport or no contract for that consumer.');
  }
  const typed = Buffer.from(editedTextIn(form));
  const lines = outline(typed, Infinity);
  return { ...reader, to, body: lines ? Buffer.from(compact(lines)) : typed };
}

export async function checkCorrection(visit: Visit): Promise<ConsolePage> {
  const letter = await findLetter(visit, false);
  const { id } = letter;
  const correction = correctionOf(visit, letter);
  let notCompared: string[];
  try {
    ({ notCompared } = await visit.store.deadLetters.correct(id, { ...correction, dryRun: true }));
  } catch (error) {
    const { message } = openBody(correction.body, letter, knownOf(visit.consumers, letter));
    return {
      ...editor(id, editedTextIn(visit.form), ...explainRefusal(error, message)),
      status: 422,
    };
  }
  const label = 'Redrive 1 dead letter with this body';
  return {
    title: `${label}?`,
    section: 'dead-letters',
    content: [
      notCompared.length === 0
        ? notice('good', "It passes the contract, and keeps the job's key and subject.")
        : notice(
            'warn',
            html`<b>It passes the contract, but its key and subject could not be checked.</b> The original has no readable ${notCompared.map((name) => [code(name), ' '])}to compare with. Make sure that this is the job that was meant.`,
          ),
      card('Corrected body', bodyView(correction.body, [])),
      confirmationForm({
        action: address('correct', { id }),
        fields: { body: correction.body.toString() },
        content: html`<p>Dead letter ${id} keeps its original body too, and its history will name you.</p>`,
        label,
        other: html`<button class="button" formaction="${address('edit-again', { id })}">Edit again</button>`,
        back: backTo({ id }),
      }),
    ],
  };
}

/** Why a correction was refused: the body with its faults marked, and a notice that lists them. */
function explainRefusal(error: unknown, message: Buffer): [Content, Content] {
  const sent = (faults: BodyFault[]) => card('What you sent', bodyView(message, faults));
  if (is(error, CorrectionError)) return [sent([]), notice('bad', error.message)];
  if (!is(error, InvalidMessageError)) throw error;
  const issues = error.issues.map(
    ({ path, message }) => html`<p>${code(pathText(path))} ${message}</p>`,
  );
  return [
    sent(faultsOf(error)),
    notice('bad', [html`<p><b>The contract refuses it.</b> ${error.hint}</p>`, issues]),
  ];
}

export async function correct(visit: Visit): Promise<ConsolePage | Response> {
  const letter = await findLetter(visit, false);
  const { id } = letter;
  const correction = correctionOf(visit, letter);
  return begin(visit, {
    title: `Correct dead letter ${id}`,
    total: 1,
    back: backTo({ id }),
    async run({ actor }) {
      await visit.store.deadLetters.correct(id, { ...correction, actor });
      return notice('good', html`<b>Redrove 1 dead letter with its corrected body.</b>`);
    },
  });
}
