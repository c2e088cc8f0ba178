import type { DefineTest } from './setup.js';
export declare function removal(test: DefineTest): void;
