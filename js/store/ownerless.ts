// Searches the dead letters that name no subject, for those that an erasure must remove.

import { isUtf8 } from 'node:buffer';
import { MAX_KEPT_BYTES } from './commands.js';
import type { Desk } from './desk.js';
import { checkedSubjectHash, type Subject } from './keys.js';
import { MOST_POINTER_BYTES, ownNameIn } from './offloads.js';
import { jobOfLetter } from './rules/decision.js';
import type { LetterContent, LetterRecord } from './stored.js';

const BYTES_AT_ONCE = 8 * 1024 * 1024;

/** Returns the letters that are the subject's, and the ids of those that may be. */
export async function searchOwnerless(desk: Desk, subject: Subject) {
  const spellings = spellingsOf(subject);
  const headerSpellings = headerSpellingsOf(subject);
  const objects = await desk.adapter.offloads.release(checkedSubjectHash(subject), true);
  const objectNames = new Set(objects.map(({ name }) => name));
  const mentioning: LetterRecord[] = [];
  const undecided: string[] = [];
  for await (const page of desk.pages({ isOwnerless: true }, 'any')) {
    for await (const [letter, { body, correctedBody }] of withContents(desk, page)) {
      if (!body) continue;
      if (body.length <= MOST_POINTER_BYTES && objectNames.has(ownNameIn(body)[0])) {
        mentioning.push(letter);
        continue;
      }
      const headers = JSON.stringify(letter.resend?.redriveOptions ?? {});
      const isMentioned =
        spellings.some((text) => body.includes(text) || correctedBody?.includes(text)) ||
        headerSpellings.some((text) => headers.includes(text));
      if (!isMentioned) {
        if (letter.bytes > MAX_KEPT_BYTES || !isUtf8(body)) undecided.push(letter.id);
        continue;
      }
      // A match is not proof: a number may be a quantity, and a valid message may merely mention
      // the subject.
      const isValid = jobOfLetter(await desk.ledger.read({ key: letter.jobKey }), letter);
      if (isValid || !Number.isNaN(Number(subject))) undecided.push(letter.id);
      else mentioning.push(letter);
    }
  }
  return { mentioning, undecided };
}

/**
 * The forms that the subject may take in a body: a JSON string, with or without its non-ASCII
 * characters escaped, and encoded once or twice.
 */
function spellingsOf(subject: Subject): string[] {
  if (!Number.isNaN(Number(subject))) return [String(subject)];
  const plain = JSON.stringify(subject);
  const escaped = plain.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return [
    ...new Set([plain, escaped].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)])),
  ];
}

/**
 * The JSON of a header or a key that is the subject, and what follows a value but never a name.
 * Bytes are stored as a list, or as base64.
 */
function headerSpellingsOf(subject: Subject): string[] {
  const bytes = Buffer.from(String(subject));
  const forms = [String(subject), [...bytes], bytes.toString('base64')];
  return forms.flatMap((form) => [...',]}'].map((end) => JSON.stringify(form) + end));
}

async function* withContents({ adapter }: Desk, letters: LetterRecord[]) {
  for (let from = 0, to = 0; from < letters.length; from = to) {
    for (let bytes = 0; to < letters.length && bytes < BYTES_AT_ONCE; to++)
      bytes += letters[to].bytes;
    const chunk = letters.slice(from, to);
    const contents = await adapter.readContents(chunk.map(({ id }) => id));
    yield* chunk.map((letter, at): [LetterRecord, LetterContent] => [letter, contents[at]]);
  }
}
