// Judges what AsyncAPI says about a message beside its payload: its channels and its headers.
import { isDeepStrictEqual } from 'node:util';
import type { checkCompatibility, Finding } from '../../boundary/compat.js';
import { uncheckedContract } from '../../boundary/contract/contract.js';
import type { FoundContract, Readable } from '../../files/find-contracts.js';
import type { UnreadPart } from '../../files/headers.js';
import { cached } from '../../files/repository.js';
import type { Carriage } from '../../files/source.js';
import type { Pair } from './pairs.js';

export function lostChannels(before: Carriage, after: Carriage): Finding[] {
  const lost = before.addresses.filter((address) => !after.addresses.includes(address));
  return lost.map((address) => ({
    code: 'MEANING_CHANGED',
    breaks: 'both',
    path: '',
    message: `The message is no longer on the channel ${JSON.stringify(address)}, so those that are queued there, or still sent there, would be stranded.`,
    hint: 'Keep it on both channels until the old one has drained. Then accept this with --allow meaning-changed.',
  }));
}

const addressesOf = (found: FoundContract | undefined) =>
  !found || found.error ? [] : (found.source.carriage?.addresses ?? []);

/** Lists the files in which each channel carries a message, by the channel's address. */
function filesByAddress(contracts: FoundContract[]): Map<string, Set<string>> {
  const files = new Map<string, Set<string>>();
  for (const found of contracts) {
    for (const address of addressesOf(found))
      cached(files, address, () => new Set()).add(found.name);
  }
  return files;
}

/**
 * Returns a function that reports a message which was added to a deployed channel. A new channel
 * has no consumers to break.
 */
export function joinedChannelsAmong(pairs: Pair[]) {
  const [deployed, proposed] = [0, 1].map((side) =>
    filesByAddress(pairs.flatMap((pair) => pair[side] ?? [])),
  );
  // Two files may use one address on different brokers. So a channel of another file counts only
  // if it has left that file, as it does when the file is renamed or split.
  const isDeployed = (address: string, ownFiles: unknown[]) =>
    [...(deployed.get(address) ?? [])].some(
      (file) => ownFiles.includes(file) || !proposed.get(address)?.has(file),
    );
  return (before: FoundContract | undefined, after: Readable): Finding[] =>
    addressesOf(after)
      .filter(
        (it) => !addressesOf(before).includes(it) && isDeployed(it, [before?.name, after.name]),
      )
      .map((address) => ({
        code: 'SCHEMA_VIOLATION',
        breaks: 'old-consumers',
        path: '',
        message: `The channel ${JSON.stringify(address)} now carries this message too, which its deployed consumers do not know.`,
      }));
}

export function headerFindings(
  before: Carriage,
  after: Carriage,
  check: typeof checkCompatibility,
): Finding[] {
  if (isDeepStrictEqual(before.headers, after.headers)) return [];
  const [from, to] = [before, after].map(({ headers }) => uncheckedContract(headers.definition));
  return [
    ...check(from, to).findings,
    ...unreadOnlyIn(before, after).map(unproven('deployed', 'old-consumers')),
    ...unreadOnlyIn(after, before).map(unproven('proposed', 'new-consumers')),
  ].map((finding) => ({ ...finding, message: `Headers: ${finding.message}` }));
}

function unreadOnlyIn(own: Carriage, other: Carriage): UnreadPart[] {
  const isShared = (part: UnreadPart) =>
    other.headers.unread.some((it) => isDeepStrictEqual(it, part));
  return own.headers.unread.filter((part) => !isShared(part));
}

/** A part that only one side has may refuse the headers that the other side sends. */
function unproven(side: string, breaks: Finding['breaks']) {
  return ({ what }: UnreadPart): Finding => ({
    code: 'UNPROVEN',
    breaks,
    path: '',
    message: `The ${side} message has ${what}, which cannot be read, so the change cannot be judged.`,
    hint: 'Nothing is fetched. Name the folder that holds a remote schema with --refs.',
  });
}
