import { Catalog } from '../index.js';
import { Contract } from '../index.js';

declare const DRAFTS: {
    4: string;
    6: string;
    7: string;
    '2019-09': string;
    '2020-12': string;
};
type Draft = keyof typeof DRAFTS | '4' | '6' | '7';

/** The options of `loadContract` and `loadCatalog`. */
interface LoadOptions {
    /**
     * Folders in which to look up a `$ref`, by `$id` or by path, if it names no file relative to the
     * referring file. Default: none.
     */
    refs?: string | readonly string[] | undefined;
    /**
     * The JSON Schema draft to assume where `$schema` is missing or names no known draft. Default:
     * 2020-12, or the draft that an enclosing OpenAPI or AsyncAPI document implies.
     */
    draft?: Draft | undefined;
    /**
     * With false, a misspelled keyword such as `requierd` only causes a warning. Default: true, which
     * makes loading fail.
     */
    strict?: boolean | undefined;
}

/**
 * Loads a contract from a JSON or YAML file, with the files that it refers to. The file may be a
 * contract file, a JSON Schema or an AsyncAPI document. To choose a part of the file, add
 * `#/pointer` or `#Name` to the location. Nothing is fetched from the network.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
declare function loadContract<Message = unknown>(location: string | URL, options?: LoadOptions): Promise<Contract<Message>>;
/**
 * Loads a catalog from a JSON or YAML file, with the files that it refers to.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
declare function loadCatalog<Messages = Record<string, unknown>>(location: string | URL, options?: LoadOptions): Promise<Catalog<Messages>>;

export { loadCatalog, loadContract };
export type { LoadOptions };
