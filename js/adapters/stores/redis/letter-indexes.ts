// The indexes of dead letters. Each index is a sorted set of letter ids.
import { createHash } from 'node:crypto';
import { CAUSE_MEMBERS, type Cause, causeOf } from '../../../store/cause.js';
import type { LetterRecord, Time } from '../../../store/stored.js';

type Letter = LetterRecord<Time> | undefined;

/**
 * A letter's classes are its state, and also `uncertain` if it is open and has an uncertain step.
 * Each class has its own indexes by cause.
 */
function classesOf(letter: Letter): string[] {
  if (!letter) return [];
  return letter.state === 'open' && letter.isUncertain ? ['open', 'uncertain'] : [letter.state];
}

/**
 * The keys for one cause in one class. `list` holds the names of all the class's causes, and
 * `index` holds the ids of this cause's letters.
 */
export function causeIn(letterClass: string, name: string) {
  const index = `letters:cause:${letterClass}:${createHash('sha1').update(name).digest('hex')}`;
  return { list: `letters:causes:${letterClass}`, name, index };
}

export function causesOf(letter: Letter) {
  const cause = letter && causeOf(letter);
  // Leave out an absent router, so that the name matches the one in layout 1, which had no router.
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

/**
 * The key of a cause's second index: its open letters that were delivered more than once, scored by
 * their latest delivery.
 */
export const repeatsIn = (index: string) => `${index}:repeats`;

export function repeatIndexesOf(letter: Letter): string[] {
  const isRepeated = letter?.state === 'open' && letter.deliveries > 1;
  return isRepeated ? causesOf(letter).map(({ index }) => repeatsIn(index)) : [];
}
