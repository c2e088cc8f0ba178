import type { Contract, ContractFile } from '../boundary/contract/contract-types.js';
import { type Message } from './asyncapi.js';
import { type Document, type Place } from './document.js';
import { type Repository } from './repository.js';
/** How an AsyncAPI message travels. */
export interface Carriage {
    /** Of its channels, sorted. */
    addresses: string[];
    /** A contract for its headers. */
    headers: ContractFile;
}
export interface Source {
    definition: ContractFile;
    /** Set unless it is a contract file, which states its name. */
    hasDerivedName?: true;
    carriage?: Carriage;
    /** Where the contract was written. */
    place: Place;
    /** Where each schema was written, by version. That of a contract without versions is under ''. */
    schemas: Map<string, Place>;
    /** The documents of `definition.refs`, by key. */
    documents: Map<string, Document>;
    /** Where its references lead. */
    targets: Place[];
    resolve(from: Place, reference: unknown): Promise<Place | undefined>;
}
export declare function fromSchema(place: Place, repository: Repository): Promise<Source>;
export declare function fromMessage(message: Message, repository: Repository): Promise<Source>;
export declare function fromContractFile(file: Document, repository: Repository): Promise<Source>;
/** Compiles the contract. A mistake is reported at the line where it was written. */
export declare function contractOf(source: Source, file: string): Promise<Contract>;
