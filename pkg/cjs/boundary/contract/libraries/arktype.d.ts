import { type Node } from '../plain-schema.js';
import type { Exporter } from './exporter.js';
type One = 'in' | 'signature' | 'value' | 'structure' | 'sequence' | 'variadic';
type Many = 'branches' | 'required' | 'optional' | 'index' | 'prefix' | 'optionals' | 'postfix';
/** A node has those members of `inner` that belong to its kind. */
export interface ArkNode {
    kind: string;
    id: string;
    meta: {
        format?: string;
        jsonSchema?: {
            format?: string;
        };
        keyword?: string;
    };
    resolution: ArkNode;
    inner: Record<One, ArkNode> & Partial<Record<Many, ArkNode[]>> & {
        morphs: unknown[];
        defaultables?: [ArkNode, unknown][];
        [other: string]: unknown;
    };
}
export declare function readArkType(node: ArkNode, exporter: Exporter<ArkNode>): Node;
export {};
