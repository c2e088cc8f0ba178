import { type Report } from './report.js';
declare function text(report: Report): string[];
/** The runner looks for commands in every line, so users' text stands only inside a command. */
declare function github(report: Report, folder: string): string[];
declare function markdown(report: Report): string[];
export declare const FORMATS: {
    text: typeof text;
    github: typeof github;
    markdown: typeof markdown;
};
export {};
