import { StoreError } from '../../../errors.js';
/** In a script, so that on a cluster it asks the node that holds the store. */
export declare const SETTINGS: import("./script.js").Script;
export type Settings = Partial<Record<'limit' | 'policy' | 'appendOnly' | 'hasReplica' | 'server', string>>;
export declare function refuseLossy(settings: Settings): void;
export declare function notReplicated(): StoreError;
