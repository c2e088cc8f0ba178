export type Kind = 'contract file' | 'AsyncAPI' | 'schema' | 'definitions';
export declare const DEFINITIONS: string[];
/** For a file among others, such as examples and settings. Undefined unless it is sure. */
export declare function kindAmongOthers(value: unknown, file: string): Kind | undefined;
/** For a file that the user has named as a contract. */
export declare function kindWhenNamed(value: unknown, file: string): Kind | undefined;
export declare function isSchemaWhenNamed(value: unknown): boolean;
export declare const isAvro: (value: unknown) => boolean;
