export declare function explanationOf(reason: string): {
    meaning: string;
    cure: string;
    needsCorrecting: boolean;
};
