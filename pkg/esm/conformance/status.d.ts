import type { DefineTest } from './setup.js';
export declare function status(test: DefineTest): void;
