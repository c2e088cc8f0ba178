import type { Erased } from '../../store/erasure.js';
import { notDeletedText, notSearchedText } from '../../store/wording.js';
import { button, facts, notice } from '../components.js';
import type { ConsolePage } from '../layout.js';
import { address, counted, figure, html } from '../markup.js';
import { PageRefusal } from '../refusal.js';
import { digits, type Visit } from '../visit.js';
import { begin, confirmationForm } from './confirmation.js';

const KINDS = [
  ['jobs', 'Jobs'],
  ['deadLetters', 'Dead letters'],
  ['payloads', 'Payloads'],
  ['outbox', 'Outbox'],
] as const;

const totalOf = (counts: Erased) => KINDS.reduce((sum, [kind]) => sum + (counts[kind] ?? 0), 0);
const byKind = (counts: Erased) =>
  facts(Object.fromEntries(KINDS.map(([kind, label]) => [label, figure(counts[kind] ?? 0)])));

const unsearched = ({ notSearched }: Erased) =>
  notSearched ? [notice('warn', html`${notSearchedText(notSearched)}`)] : [];

function subjectOf({ query: { subject } }: Visit): string {
  if (subject) return subject;
  throw new PageRefusal(400, 'Name the subject to erase.');
}

export async function confirmErase(visit: Visit): Promise<ConsolePage> {
  const subject = subjectOf(visit);
  const counts = await visit.store.erase(subject, { dryRun: true });
  const back = address('jobs', { q: subject });
  if (totalOf(counts) === 0) {
    const none = notice('warn', html`Nothing was found of <code>${subject}</code>.`);
    return {
      title: 'Nothing to erase',
      section: 'jobs',
      content: [none, ...unsearched(counts), html`<div>${button(back, 'Back')}</div>`],
    };
  }
  const label = `Erase ${counted(totalOf(counts), 'record')}`;
  return {
    title: `${label}?`,
    heading: html`${label} of <bdi>${subject}</bdi>?`,
    section: 'jobs',
    content: [
      html`<div class="card">${byKind(counts)}</div>`,
      ...unsearched(counts),
      confirmationForm({
        action: address('erase', { subject }),
        fields: Object.fromEntries(KINDS.map(([kind]) => [kind, String(counts[kind] ?? 0)])),
        content: html`<p><b>This cannot be undone.</b> Bodies, results and identifiers are removed for every consumer, and these jobs will never run again. A message that is still in the broker stays there until it is delivered, and then runs nothing.</p>`,
        label,
        isFinal: true,
        back,
      }),
    ],
  };
}

export async function erase(visit: Visit): Promise<ConsolePage | Response> {
  const { store, form } = visit;
  const subject = subjectOf(visit);
  const [jobs, deadLetters, payloads, outbox] = KINDS.map(([kind]) =>
    Number(digits(form.get(kind), 'The confirmed number')),
  );
  const confirmed = { jobs, deadLetters, payloads, outbox };
  return begin(visit, {
    title: `Erase ${counted(totalOf(confirmed), 'record')}`,
    total: 1,
    back: address('jobs'),
    async run({ actor }) {
      const now = await store.erase(subject, { dryRun: true });
      if (KINDS.some(([kind]) => (now[kind] ?? 0) > confirmed[kind])) {
        throw new Error(
          'The subject has more records than you confirmed, so nothing was erased. Look again.',
        );
      }
      const erased = await store.erase(subject, { actor });
      return [
        notice('good', html`<b>Erased ${counted(totalOf(erased), 'record')}.</b>`),
        html`<div class="card">${byKind(erased)}</div>`,
        ...unsearched(erased),
        ...(erased.notDeleted ? [notice('warn', html`${notDeletedText(erased.notDeleted)}`)] : []),
      ];
    },
  });
}
