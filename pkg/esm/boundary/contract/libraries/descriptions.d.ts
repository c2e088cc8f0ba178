import { type Node } from '../plain-schema.js';
interface JoiDescription {
    type: string;
    flags?: {
        presence?: string;
        unknown?: boolean;
        default?: unknown;
        result?: string;
    };
    preferences?: JoiPreferences;
    keys?: Record<string, JoiDescription>;
    items?: JoiDescription[];
    matches?: Partial<Record<'schema' | 'then' | 'otherwise', JoiDescription>>[];
    patterns?: unknown;
    renames?: unknown;
    ordered?: unknown;
    whens?: unknown;
}
interface JoiPreferences {
    presence?: string;
    allowUnknown?: boolean;
}
interface YupDescription {
    type: string;
    optional?: boolean;
    default?: unknown;
    fields?: Record<string, YupDescription>;
    innerType?: YupDescription | YupDescription[];
}
export declare function readJoi(source: {
    describe(): JoiDescription;
}): Node;
export declare function readYup(source: {
    describe(): YupDescription;
}): Node;
export {};
