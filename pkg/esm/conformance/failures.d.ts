import type { DefineTest } from './setup.js';
export declare function failures(test: DefineTest): void;
