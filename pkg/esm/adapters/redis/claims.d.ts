import type { ClaimCommand, Lease } from '../../store/commands.js';
import type { Claim } from '../../store/records.js';
import type { Connection } from './connection.js';
export declare function claim(redis: Connection, command: ClaimCommand): Promise<Claim>;
export declare function contentHashesOf(content: Buffer, comparable: Buffer): string[];
export declare function renew(redis: Connection, { key, token, leaseMs }: Lease): Promise<boolean>;
export declare function hasEnded(redis: Connection, key: Buffer): Promise<boolean>;
