import type { DefineTest } from './setup.js';
export declare function deadLetters(test: DefineTest): void;
