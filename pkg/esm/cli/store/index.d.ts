import type { Command } from '../command.js';
export declare const storeCommands: Command[];
