import type { Identifiers } from '../boundary/identity.js';
import { type Content, type Html, type Parameters } from './markup.js';
export type Tone = 'good' | 'warn' | 'bad' | 'plain';
export declare function badge(tone: Tone, text: string): Html;
/** For the state of a job, a step or a dead letter, and for an event. */
export declare function stateBadge(state: string): Html;
export declare function notice(tone: Tone, content: Content): Html;
export declare function card(title: Content, content: Content, beside?: Content): Html;
export declare function emptyNote(content: Content): Html;
export declare function button(href: string, label: Content, kind?: 'primary' | 'danger' | ''): Html;
export declare function code(text: string | undefined): Html | undefined;
/** A count that is worth a look unless it is zero. */
export declare function tally(count: number, href?: string): Html;
export declare function identifiers(values: Identifiers): Html[] | undefined;
/** Labels and values, without those that have no value. */
export declare function facts(rows: Record<string, Content>): Html;
export interface Column<Row> {
    readonly label: string;
    readonly cell: (row: Row) => Content;
    readonly kind?: 'number' | 'short';
    /** On a phone there is no header. Numbers get their label there, and so does a cell with this. */
    readonly needsLabel?: true;
}
/** A column whose cells are all undefined is left out. */
export declare function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Html;
export declare function hiddenFields(values: Parameters): Html[];
export declare function tabs(label: string, links: [text: string, href: string, isCurrent: boolean][]): Html;
export declare function field(label: string, control: Html, width?: 'wide' | ''): Html;
export declare function select(name: string, options: [value: string, text: string][], chosen?: string): Html;
