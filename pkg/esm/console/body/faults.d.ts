import { type Contract, type InvalidMessageError } from '../../index.js';
import type { DeadLetter } from '../../store/dead-letters.js';
import type { ConsoleConsumer } from '../options.js';
import type { Fault } from './view.js';
/** The message inside any envelope. A body whose envelope cannot be opened stands for itself. */
export declare function openBody(body: Buffer, { type }: DeadLetter, known?: ConsoleConsumer): {
    message: Buffer<ArrayBufferLike>;
    contract: Contract | undefined;
};
export declare function faultsOf(error: InvalidMessageError): Fault[];
/** The store keeps only each rule's name. The contract, if it still objects, has the whole sentence. */
export declare function storedFaults({ issues }: DeadLetter, message: Buffer, contract?: Contract): Fault[];
