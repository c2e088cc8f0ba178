export declare function isWithin(folder: string, path: string): boolean;
export declare function displayName(path: string): string;
