// Judges what AsyncAPI says about a message beside its payload: its channels and its headers.
import { isDeepStrictEqual } from 'node:util';
import type { checkCompatibility, Finding } from '../../boundary/compat.js';
import { uncheckedContract } from '../../boundary/contract/contract.js';
import type { FoundContract, Readable } from '../../files/find-contracts.js';
import type { Carriage } from '../../files/source.js';

/** Each deployed channel that carries a message, by its file and its address. */
export type Channels = ReadonlySet<string>;

const channelKey = (file: string, address: string) => JSON.stringify([file, address]);

export function channelsOf(deployed: FoundContract[]): Channels {
  const addressesOf = (found: FoundContract) =>
    found.error ? [] : (found.source.carriage?.addresses ?? []);
  return new Set(deployed.flatMap((one) => addressesOf(one).map((it) => channelKey(one.name, it))));
}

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

/**
 * Reports a message that was added to an existing channel. A new channel has no consumers to break.
 */
export function joinedChannels(
  before: Readable | undefined,
  after: Readable,
  channels: Channels,
): Finding[] {
  const known = before?.source.carriage?.addresses ?? [];
  return (after.source.carriage?.addresses ?? [])
    .filter((it) => !known.includes(it) && channels.has(channelKey((before ?? after).name, it)))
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
  const [from, to] = [before, after].map(({ headers }) => uncheckedContract(headers));
  return check(from, to).findings.map((finding) => ({
    ...finding,
    message: `Headers: ${finding.message}`,
  }));
}
