import type { DefineTest } from './setup.js';
export declare function corrections(test: DefineTest): void;
