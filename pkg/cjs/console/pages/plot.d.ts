import type { Tone } from '../components.js';
import { type Html } from '../markup.js';
export interface Series {
    readonly label: string;
    readonly tone: Tone;
    /** One for each bar. */
    readonly counts: readonly number[];
}
export interface Plot {
    readonly starts: readonly Date[];
    readonly stepMs: number;
    /** The time between two labels. */
    readonly tickMs: number;
    /** From the bottom up. */
    readonly series: readonly Series[];
}
export declare function plot({ starts, stepMs, tickMs, series }: Plot): Html;
