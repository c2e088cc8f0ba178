import type { DefineTest } from './setup.js';
export declare function causes(test: DefineTest): void;
