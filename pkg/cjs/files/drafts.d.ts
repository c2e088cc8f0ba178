export declare const DRAFTS: {
    4: string;
    6: string;
    7: string;
    '2019-09': string;
    '2020-12': string;
};
export type Draft = keyof typeof DRAFTS | '4' | '6' | '7';
export declare const DRAFT_NAMES = "4, 6, 7, 2019-09 or 2020-12";
/** How to read schemas that do not say it themselves. */
export interface Dialect {
    draft?: Draft | undefined;
    /** OpenAPI 3.0 writes `nullable: true` where JSON Schema lists the type null. */
    hasNullable?: boolean;
}
export declare const OPENAPI_3_0: Dialect;
export declare const isDraft: (value: unknown) => value is Draft;
/** The core has the drafts' own documents. */
export declare const isOfficial: (uri: string) => boolean;
/** The draft that a schema's `$schema` names, if it names one. */
export declare function draftOf(schema: unknown): Draft | undefined;
/** That of an OpenAPI or AsyncAPI document. */
export declare function dialectOf(document: unknown): Dialect | undefined;
