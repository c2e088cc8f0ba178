import type { DefineTest } from './setup.js';
export declare function actions(test: DefineTest): void;
