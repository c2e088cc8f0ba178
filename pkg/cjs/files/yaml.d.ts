import { type Parsed } from './json.js';
/** What was typed for a member that YAML read as a number, a boolean or null: `1.10` for 1.1. */
export declare function textOf(holder: object, key: string | number): string | undefined;
export declare function parseYaml(text: string, file: string): Promise<Parsed>;
/** Gives the line of a member, or of the nearest one above it. It serves JSON too, which is YAML. */
export declare function lineFinder(text: string): Promise<(keys: string[]) => number>;
