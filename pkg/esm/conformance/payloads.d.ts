import type { DefineTest } from './setup.js';
export declare function payloads(test: DefineTest): void;
