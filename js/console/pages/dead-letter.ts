// One dead letter. Its body is read from the store only when it is asked for.

import { messageBehind, offloaderOfConsumer } from '../../store/correction.js';
import type { DeadLetter } from '../../store/dead-letters.js';
import { explanationOf } from '../../store/reasons.js';
import { errorText, pathText } from '../../store/wording.js';
import { openBody, storedFaults } from '../body/faults.js';
import { bodyView } from '../body/view.js';
import { button, card, code, emptyNote, facts, notice, stateBadge } from '../components.js';
import { type ConsolePage, respond } from '../layout.js';
import { address, type Content, counted, figure, html, multiline, timeAndAge } from '../markup.js';
import { knownOf } from '../options.js';
import { PageRefusal } from '../refusal.js';
import { digits, type Visit } from '../visit.js';
import { jobLink, verdict } from './job.js';
import { timeline } from './timeline.js';

export async function findLetter({ store, query }: Visit, body: boolean): Promise<DeadLetter> {
  const letter = await store.deadLetters.show(digits(query.id, 'An id'), { body });
  if (letter) return letter;
  throw new PageRefusal(404, `There is no dead letter ${query.id}. It may have been pruned.`);
}

export const deadLetter = (visit: Visit) => letterPage(visit, false);
export const withBody = (visit: Visit) => letterPage(visit, true);

export async function download(visit: Visit): Promise<Response> {
  const { id, state, body } = await findLetter(visit, true);
  if (!body) throw new PageRefusal(404, `Dead letter ${id} was ${state}, and its body removed.`);
  return respond(body, 200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="dead-letter-${id}.bin"`,
  });
}

async function letterPage(visit: Visit, showsBody: boolean): Promise<ConsolePage> {
  const letter = await findLetter(visit, showsBody);
  const { id, state, uncertainSteps } = letter;
  const events = await visit.store.deadLetters.history(id);
  const isUncertain = uncertainSteps.length > 0;
  const { meaning, cure, needsCorrecting: isBad } = explanationOf(letter.reason, isUncertain);
  const needsCorrecting = isBad && !letter.isCorrected;
  const { jobKey } = letter;
  const job = state === 'redriven' && jobKey && (await visit.store.history({ jobKey }));
  return {
    title: `Dead letter ${id}`,
    heading: html`Dead letter ${id} ${stateBadge(state)}`,
    section: 'dead-letters',
    actions: visit.operator.act &&
      state === 'open' && [
        isUncertain
          ? button(address('resolve', { id }), 'Resolve…', 'primary')
          : button(address('redrive', { id }), 'Redrive…', needsCorrecting ? '' : 'primary'),
        !isUncertain &&
          visit.operator.readBodies &&
          button(address('edit', { id }), 'Correct…', needsCorrecting ? 'primary' : ''),
        button(address('discard', { id }), 'Discard…', 'danger'),
      ],
    content: [
      state === 'open' &&
        notice('plain', [
          html`<p><b>${meaning}</b> ${letter.isCorrected && !isUncertain ? 'It has a corrected body, which a redrive will send.' : cure}</p>`,
          letter.hint && html`<p>${letter.hint}</p>`,
        ]),
      job && card('What has become of its job', html`<div class="inset">${verdict(job)}</div>`),
      card('Details', details(letter)),
      showsBody && letter.body
        ? await contents(visit, letter, letter.body)
        : hiddenBodyCard(visit, letter),
      card('History', timeline(events, id)),
    ],
  };
}

function details(letter: DeadLetter): Content {
  const { consumer, reason, jobKey, identifiers, issues, uncertainSteps, deliveries } = letter;
  const faults = issues.map(
    ({ path, keyword }) =>
      html`<span class="pair">${code(pathText(path))} <span class="quiet">${keyword}</span></span> `,
  );
  return facts({
    Reason: html`<a href="${address('dead-letters', { consumer, reason })}">${reason}</a>`,
    Consumer: html`<a href="${address('overview', { consumer })}">${consumer}</a>`,
    Job: jobKey
      ? jobLink({ jobKey, identifiers })
      : html`<span class="quiet">Its key could not be read</span>`,
    Type: letter.type,
    'At fault': faults.length > 0 && faults,
    Error: faults.length === 0 && code(errorText(letter.error)),
    Uncertain: uncertainSteps.length > 0 && uncertainSteps.join(', '),
    Version: letter.version,
    Size: counted(letter.bytes, 'byte'),
    'Message id': code(letter.messageId),
    'First seen': timeAndAge(letter.createdAt),
    'Last seen': deliveries > 1 && [
      timeAndAge(letter.lastSeenAt),
      `, ${figure(deliveries)} times in all`,
    ],
  });
}

function hiddenBodyCard({ operator }: Visit, { id, state }: DeadLetter): Content {
  if (state === 'discarded' || state === 'erased') {
    return card('Body', emptyNote(`It was removed when the dead letter was ${state}.`));
  }
  const show = operator.readBodies
    ? button(`${address('body', { id })}#body`, 'Show the body')
    : html`<span>You may not read bodies.</span>`;
  return card(
    'Body',
    html`<div class="inset"><div class="row">${show}<span class="quiet">The body, and the error's message and stack, may hold personal data.</span></div></div>`,
  );
}

async function contents(
  { consumers }: Visit,
  letter: DeadLetter,
  stored: Buffer,
): Promise<Content> {
  const { id, correctedBody, errorMessage, stack } = letter;
  const known = knownOf(consumers, letter);
  const body = await messageBehind(stored, offloaderOfConsumer(known.consumer));
  const { message, contract } = openBody(body, letter, known);
  const title = [
    correctedBody ? 'Original body' : 'Body',
    body !== stored && ', behind its pointer',
    !message.equals(body) && ', inside its envelope',
  ];
  const links = html`<div class="row">${button(address('download', { id }), 'Download')}${button(address('dead-letter', { id }), 'Hide')}</div>`;
  const cut =
    body.length < letter.bytes &&
    emptyNote(`Only the first ${counted(body.length, 'byte')} were kept.`);
  const error = [!stack?.includes(errorMessage ?? '') && errorMessage, stack].map(
    (text) => text && html`<pre>${multiline(text)}</pre>`,
  );
  return [
    card(
      html`<span id="body">${title}</span>`,
      [bodyView(message, storedFaults(letter, message, contract)), cut],
      links,
    ),
    correctedBody && card('Corrected body', bodyView(correctedBody, [])),
    error.some(Boolean) && card('Error', html`<div class="inset">${error}</div>`),
  ];
}
