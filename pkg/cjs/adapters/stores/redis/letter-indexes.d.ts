import { type Cause } from '../../../store/cause.js';
import type { LetterRecord, Time } from '../../../store/stored.js';
type Letter = LetterRecord<Time> | undefined;
/** `list` holds the names of the causes that have letters in the class, and `index` their ids. */
export declare function causeIn(letterClass: string, name: string): {
    list: string;
    name: string;
    index: string;
};
export declare function causesOf(letter: Letter): {
    list: string;
    name: string;
    index: string;
}[];
export declare function causeNamed(name: string): Cause;
export declare function indexesOf(letter: Letter): string[];
export {};
