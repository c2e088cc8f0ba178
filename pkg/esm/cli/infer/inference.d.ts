import type { ContractFile } from '../../boundary/contract/contract-types.js';
import type { InvalidMessageError } from '../../boundary/errors.js';
import type { SavedMessage } from '../read-messages.js';
import { type DraftOptions } from './draft-schema.js';
export interface InferOptions extends Omit<DraftOptions, 'onMap'> {
    name: string;
    versionField?: string | undefined;
}
export interface Draft {
    file: ContractFile;
    /** How many messages it was drafted from. */
    messages: number;
    /** How many are JSON, and yet not among those. */
    leftOut: number;
    warnings: string[];
}
export declare class Inference {
    #private;
    messages: number;
    constructor(options: InferOptions);
    /** Returns why it is no message, if it is none. */
    add({ file, line, body, deadLetterId, messageId, }: SavedMessage): InvalidMessageError | undefined;
    finish(): Draft;
}
