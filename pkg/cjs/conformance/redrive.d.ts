import type { DefineTest } from './setup.js';
export declare function redrive(test: DefineTest): void;
