import type { DefineTest } from './setup.js';
export declare function outcomes(test: DefineTest): void;
