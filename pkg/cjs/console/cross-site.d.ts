/**
 * Reads are checked as well as forms, since the application around the console may answer every
 * origin with CORS headers. A link from elsewhere, such as from an alert, may open a page.
 */
export declare function refuseCrossSite({ method, headers, url }: Request, ownOrigin?: string): void;
