import type { Node } from '../boundary/contract/plain-schema.js';
import type { Members } from './document.js';
/** The keywords of `schema` that must change, with their new values. */
export declare function restoreText(schema: Node): Members;
