import { anyJson } from '../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../index.js';
import { type DeadLetter, totalOf } from '../../store/dead-letters.js';
import { button, card, code, field, hiddenFields, notice, table } from '../components.js';
import { type FilterParameters, filterOf, filterParameters } from '../filter.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, figure, html } from '../markup.js';
import { PageRefusal } from '../refusal.js';
import { digits, type Visit } from '../visit.js';
import { backTo, beginOnLetters, cannot, confirmLetters } from './confirmation.js';
import { report } from './progress.js';

/**
 * The most letters to resolve at once. Each letter's steps must be read to learn which step is
 * uncertain.
 */
const MOST_AT_ONCE = 500;

export async function confirmResolve(visit: Visit): Promise<ConsolePage> {
  const { store, query } = visit;
  const parameters = filterParameters(query, ['step']);
  const filter = { ...filterOf(parameters), uncertain: true };
  const [all, letters] = await Promise.all([
    store.deadLetters.summary(filter),
    store.deadLetters.list({ ...filter, limit: MOST_AT_ONCE }),
  ]);
  const names = [...new Set(letters.flatMap(({ uncertainSteps }) => uncertainSteps))];
  const withStep = (name: string) => letters.filter((it) => it.uncertainSteps.includes(name));
  const partial =
    totalOf(all) > MOST_AT_ONCE &&
    notice(
      'plain',
      `These are among the oldest ${MOST_AT_ONCE} of ${figure(totalOf(all))} with an uncertain step. Come back for the rest.`,
    );
  // An answer applies to one named step. Otherwise "the mail was not sent" could also repeat a
  // charge.
  if (query.step === undefined && names.length > 1) {
    return chooseStep(names, (name) => withStep(name).length, parameters, partial);
  }
  const { step = names[0] } = query;
  const chosen = withStep(step);
  if (chosen.length === 0) {
    const why = 'No open dead letter here has an uncertain step.';
    return cannot('Nothing to resolve', why, backTo(parameters));
  }
  const ids = chosen.map(({ id }) => id);
  const groups = await store.deadLetters.summary({ ids });
  return confirmLetters('Resolve', parameters, { groups, ids }, [
    partial,
    hiddenFields({ step, asOf: String(Math.max(...chosen.map((it) => +it.lastSeenAt))) }),
    html`<fieldset><legend>Ask the provider. Did the step ${code(step)} take effect?</legend>
<label><input type="radio" name="as" value="sent" required><b>Sent.</b> A redrive will not repeat it.</label>
<label><input type="radio" name="as" value="not-sent"><b>Not sent.</b> A redrive will call it again.</label>
</fieldset>`,
    chosen.length === 1 && (await fieldsForOne(visit, chosen[0], step)),
  ]);
}

function chooseStep(
  names: string[],
  countOf: (name: string) => number,
  parameters: FilterParameters,
  above: Content,
): ConsolePage {
  const link = (step: string) =>
    html`<a href="${address('resolve', { ...parameters, step })}">${step}</a>`;
  const steps = table(names, [
    { label: 'Step', cell: link },
    { label: 'Dead letters', kind: 'number', cell: (name) => figure(countOf(name)) },
  ]);
  return {
    title: 'Resolve which step?',
    section: 'dead-letters',
    content: [
      above,
      card('Each step needs an answer of its own', steps),
      html`<div>${button(backTo(parameters), 'Cancel')}</div>`,
    ],
  };
}

async function fieldsForOne({ store }: Visit, { jobKey = '' }: DeadLetter, step: string) {
  const key = (await store.history({ jobKey }))?.steps.find(({ name }) => name === step)?.key;
  return [
    html`<p class="quiet">The provider's key for this step is ${code(key)}</p>`,
    html`<div class="fields">${field('If sent, what ctx.once is to return, as JSON (optional)', html`<input name="result" autocapitalize="off">`, 'wide')}</div>`,
  ];
}

export async function resolve(visit: Visit): Promise<ConsolePage | Response> {
  const { form, store, query } = visit;
  const [as, step] = [form.get('as'), form.get('step')];
  if (as !== 'sent' && as !== 'not-sent') throw new PageRefusal(400, 'Choose whether it was sent.');
  if (!step) throw new PageRefusal(400, 'This action has not been confirmed.');
  const asOf = new Date(Number(digits(form.get('asOf'), 'The time of the confirmation')));
  const resolution = { as, step, asOf, result: resultOf(form) } as const;
  const { subject, ...shared } = filterParameters(query);
  return beginOnLetters(visit, 'Resolve', {
    async act(ids, { actor }) {
      const { resolved, skipped } = await store.deadLetters.resolveAll(
        { ids },
        { ...resolution, actor },
      );
      const seen = new Set([...resolved, ...skipped].map(({ id }) => id));
      const closed = ids.filter((id) => !seen.has(id));
      return [...skipped, ...closed.map((id) => ({ id, reason: 'NO_LONGER_OPEN' }))];
    },
    report: (task, skipped) => [
      report('Resolved', task, skipped),
      html`<p>They stay open until they are redriven.</p>`,
    ],
    next: { label: 'Redrive…', address: address('redrive', shared) },
  });
}

function resultOf(form: URLSearchParams): unknown {
  const text = form.get('result')?.trim();
  if (!text) return undefined;
  if (form.get('as') !== 'sent')
    throw new PageRefusal(400, 'A step that was not sent has no result.');
  const decoded = tryDecodeForConsume(text, anyJson);
  if (decoded.ok) return decoded.value;
  throw new PageRefusal(
    400,
    `The result ${decoded.error.issues[0].message}. Text stands in double quotes.`,
  );
}
