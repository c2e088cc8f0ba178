import { type Node } from '../plain-schema.js';
import { type Export } from './library.js';
export interface ArkType {
    json: unknown;
    toJsonSchema(options: object): Node;
}
export declare function exportArkType(source: ArkType, run: Export): Node;
