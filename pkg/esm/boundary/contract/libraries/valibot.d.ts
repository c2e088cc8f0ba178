import { type Node } from '../plain-schema.js';
import { type Export } from './library.js';
export declare function exportValibot(run: Export): Node;
