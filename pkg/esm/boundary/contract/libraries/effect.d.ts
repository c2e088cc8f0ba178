import { type Node } from '../plain-schema.js';
import type { Exporter } from './exporter.js';
interface Annotated {
    annotations?: {
        representation?: {
            id: string;
        };
        [name: string]: unknown;
    };
}
export interface EffectNode extends Annotated {
    _tag: string;
    checks?: Annotated[];
    /** From the decoded side outwards. */
    encoding?: {
        to: EffectNode;
        transformation: {
            _tag: string;
            decode?: {
                transform?: unknown;
            };
        };
    }[];
    context?: {
        isOptional: boolean;
    };
    literal?: unknown;
    enums: [string, unknown][];
    types: EffectNode[];
    elements: EffectNode[];
    rest: EffectNode[];
    propertySignatures: {
        name: PropertyKey;
        type: EffectNode;
    }[];
    indexSignatures: {
        parameter: EffectNode;
        type: EffectNode;
    }[];
    thunk(): EffectNode;
}
export declare function readEffect(node: EffectNode, exporter: Exporter<EffectNode>): Node;
export {};
