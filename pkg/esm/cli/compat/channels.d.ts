import type { checkCompatibility, Finding } from '../../boundary/compat.js';
import type { Found, Readable } from '../../files/find-contracts.js';
import type { Carriage } from '../../files/source.js';
/** Each deployed channel that carries a message, by its file and its address. */
export type Channels = ReadonlySet<string>;
export declare function channelsOf(deployed: Found[]): Channels;
export declare function lostChannels(before: Carriage, after: Carriage): Finding[];
/** A channel that is new as well has no consumers yet. */
export declare function joinedChannels(before: Readable | undefined, after: Readable, channels: Channels): Finding[];
export declare function headerFindings(before: Carriage, after: Carriage, check: typeof checkCompatibility): Finding[];
