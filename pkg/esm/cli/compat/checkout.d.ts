import type { LoadOptions } from '../../files/repository.js';
interface Wanted extends Pick<LoadOptions, 'refs'> {
    ref: string;
    /** Today's file or folder. */
    path: string;
    /** Otherwise only what a `$ref` may name is copied, which in a large repository is far less. */
    isWhole?: boolean;
}
/** `path` and `refs` are those that were wanted, in the copy. */
interface Checkout {
    path: string;
    refs: string[];
    /** Names a file of the copy as today's is named. */
    nameOf(path: string): string;
}
export declare function withCheckout<Result>({ ref, path: named, refs, isWhole }: Wanted, use: (checkout: Checkout) => Promise<Result>): Promise<Result>;
export declare function repositoryRoot(cwd: string): string | undefined;
/** Build output is in no commit, and would count as added on every run. */
export declare function ignoredByGit(folder: string): Set<string>;
export {};
