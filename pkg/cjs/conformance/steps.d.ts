import { type DefineTest } from './setup.js';
export declare function steps(test: DefineTest): void;
