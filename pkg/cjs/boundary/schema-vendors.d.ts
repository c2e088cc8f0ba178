import { type LostRule, type StandardSchema } from './plain-schema.js';
type Exporter = NonNullable<StandardSchema['~standard']['jsonSchema']>;
/** Exports the input side, and adds to `lost` the rules that it lacks. */
export declare function exportInput(source: StandardSchema, exporter: Exporter, lost: LostRule[]): unknown;
export {};
