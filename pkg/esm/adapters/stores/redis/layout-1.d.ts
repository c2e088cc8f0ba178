import type { HistoryEvent } from '../../../store/history.js';
import { type JobRecord, type LetterRecord, type StepRecord } from '../../../store/stored.js';
/** A map's first byte is above 127, and no later record starts so. */
export declare const READS_LAYOUT_1 = "\n  local function isOfLayout1(record) return record:byte(1) > 127 end\n\n  -- `complete` adds what that layout kept outside the record.\n  local function asText(record, complete)\n    if not record or not isOfLayout1(record) then return record end\n    local value = cmsgpack.unpack(record)\n    if complete then complete(value) end\n    return cjson.encode(value)\n  end";
export declare const isOfLayout: (text: string) => boolean;
export declare function toJob(key: string, text: string): JobRecord;
export declare function toStep(name: string, text: string): StepRecord;
export declare function toLetter(text: string): LetterRecord;
/** What that layout kept of a letter and this one does not. */
export declare function leftOversOf({ id, jobKey }: LetterRecord): string[][];
export declare function toEvent(text: string): HistoryEvent;
