/** A sign of each, which is quick to look for. The core decides, as it will for the contract. */
declare const SIGNS: {
    uuid: RegExp;
    'date-time': RegExp;
    date: RegExp;
    uri: RegExp;
    email: RegExp;
    ipv4: RegExp;
    ipv6: RegExp;
};
export type Format = keyof typeof SIGNS;
export declare function hasFormat(text: string, format: Format): boolean;
export declare function formatOf(text: string): Format | undefined;
export {};
