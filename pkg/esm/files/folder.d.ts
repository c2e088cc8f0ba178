export declare const EXTENSIONS: string[];
export interface Listed {
    /** From the folder, with forward slashes. */
    name: string;
    path: string;
    /** Set for a folder that cannot be listed. */
    error?: Error;
}
/** In the order of their names. A file that links lead to as well is listed once. */
export declare function listFiles(folder: string, isExcluded?: (name: string) => boolean): Promise<Listed[]>;
