// The sorted sets of ids that a dead letter is in.
import { createHash } from 'node:crypto';
import { CAUSE_MEMBERS, type Cause, causeOf } from '../../../store/cause.js';
import type { LetterRecord, Time } from '../../../store/stored.js';

type Letter = LetterRecord<Time> | undefined;

/** Letters are indexed by cause within each of their classes. */
function classesOf(letter: Letter): string[] {
  if (!letter) return [];
  return letter.state === 'open' && letter.isUncertain ? ['open', 'uncertain'] : [letter.state];
}

/** `list` holds the names of the causes that have letters in the class, and `index` their ids. */
export function causeIn(letterClass: string, name: string) {
  const index = `letters:cause:${letterClass}:${createHash('sha1').update(name).digest('hex')}`;
  return { list: `letters:causes:${letterClass}`, name, index };
}

export function causesOf(letter: Letter) {
  const cause = letter && causeOf(letter);
  // The names of layout 1 end before the router.
  const members = CAUSE_MEMBERS.filter((member) => member !== 'router' || cause?.router);
  const name = JSON.stringify(members.map((member) => cause?.[member]));
  return classesOf(letter).map((letterClass) => causeIn(letterClass, name));
}

export function causeNamed(name: string): Cause {
  const members: unknown[] = JSON.parse(name);
  return Object.fromEntries(
    CAUSE_MEMBERS.map((member, at) => [member, members[at] ?? null]),
  ) as never;
}

export function indexesOf(letter: Letter): string[] {
  if (!letter) return [];
  const names = ['any', ...classesOf(letter), ...letter.subjectHashes.map((hash) => `of:${hash}`)];
  if (letter.isOwnerless) names.push('ownerless');
  if (letter.state === 'open') names.push(`open-of-consumer:${letter.consumer}`);
  if (letter.jobKey) names.push(`of-job:${letter.jobKey}`);
  return [...names.map((name) => `letters:${name}`), ...causesOf(letter).map(({ index }) => index)];
}

/** Beside a cause's index: its open letters that have come more than once, by when they last did. */
export const repeatsIn = (index: string) => `${index}:repeats`;

export function repeatIndexesOf(letter: Letter): string[] {
  const isRepeated = letter?.state === 'open' && letter.deliveries > 1;
  return isRepeated ? causesOf(letter).map(({ index }) => repeatsIn(index)) : [];
}
