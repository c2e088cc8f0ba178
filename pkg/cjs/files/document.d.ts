import { FileFault, type Position } from './file-errors.js';
import { type Parsed } from './json.js';
export type Members = Record<string, unknown>;
export interface Document extends Parsed {
    /** Absolute, and through no link. */
    path: string;
    /** What people are told. */
    file: string;
    isYaml: boolean;
    /** What `--draft` says. It holds unless the document names a draft. */
    assumedDraft?: string | undefined;
    lineOf(pointer: string): Promise<number>;
}
export interface Place {
    document: Document;
    pointer: string;
}
export declare const isMembers: (value: unknown) => value is Members;
export declare function readDocument(path: string, file: string): Promise<Document>;
/** A part of a file that counts as a document of its own, as each schema of a contract file does. */
export declare function innerDocument(place: Place): Document;
/** What names a schema or a message that has no name but its file's. */
export declare function stemOf({ path }: Document): string;
export declare function keysOf(pointer: string): string[];
export declare function memberOf(value: unknown, key: string): unknown;
export declare function valueAt({ document, pointer }: Place): unknown;
export declare function inside({ document, pointer }: Place, ...keys: string[]): Place;
/** The members of an object or the items of an array, by key. */
export declare function placesIn(place: Place): [string, Place][];
export declare function positionOf({ document, pointer }: Place): Promise<Position>;
export declare function faultAt(place: Place, reason: string): Promise<FileFault>;
