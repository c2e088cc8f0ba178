export declare function readForm(request: Request, parsed: unknown): Promise<URLSearchParams>;
