export declare function isFieldName(key: string): boolean;
