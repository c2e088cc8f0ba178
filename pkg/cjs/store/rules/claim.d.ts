import type { ClaimCommand } from '../commands.js';
import type { Claim } from '../records.js';
import { type Decision, type Known } from './decision.js';
export declare function claim(known: Known, command: ClaimCommand): Decision<Claim>;
export declare function contentHashesOf(content: string, comparable: string): string[];
