import { type DefineTest } from './setup.js';
export declare function leases(test: DefineTest): void;
