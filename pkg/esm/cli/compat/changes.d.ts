import type { Compatibility, DeployOrder, Finding } from '../../boundary/compat.js';
import { type Position } from '../../files/file-errors.js';
import { type Source } from '../../files/source.js';
import { type Channels } from './channels.js';
import type { Pair } from './pairs.js';
import type { Side } from './sides.js';
/** `mended` is for a contract that can be read now, and could not as it was deployed. */
export declare const STATUSES: readonly ['unchanged', 'added', 'changed', 'removed', 'mended', 'unreadable'];
export type Status = (typeof STATUSES)[number];
/** As `--json` prints it. */
export interface Change extends Position {
    status: Status;
    location: string;
    /** Its name, unless it cannot be read. */
    contract?: string;
    movedFrom?: string | undefined;
    /** Set for a removed schema that others referred to. Those are judged in its stead. */
    wasShared?: true | undefined;
    /** The other files that it has changed through. */
    through?: string[];
    deployOrder?: DeployOrder;
    findings?: (Finding & Position)[];
    error?: string;
}
type Proved = Pick<Side, 'contract' | 'source'>;
export declare function prove(deployed: Proved, proposed: Proved): Promise<Compatibility>;
/** Says where each finding is, and through which other files than `own` it came. */
export declare function explain(findings: Finding[], sources: [Source, Source], own: Position): Promise<{
    through: string[];
    findings: {
        code: 'SCHEMA_VIOLATION' | 'UNSUPPORTED_VERSION' | 'MESSAGE_TOO_LARGE' | 'KEY_CHANGED' | 'RENAMED' | 'MEANING_CHANGED' | 'UNPROVEN';
        breaks: 'old-consumers' | 'new-consumers' | 'both';
        version?: number;
        path: string;
        message: string;
        hint?: string;
        example?: unknown;
        file: string;
        line?: number | undefined;
        column?: number | undefined;
    }[];
}>;
/** `whenDeployed` comes before an error in a deployed file, as in "at main". */
export declare function judge(pair: Pair, whenDeployed: string, channels: Channels): Promise<Change>;
export {};
