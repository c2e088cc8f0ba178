export type Constructor = (values: {
    read(): unknown;
}) => object;
/** An object literal is several times faster than adding the same properties one by one. */
export declare function constructorFor(keys: string[]): Constructor;
export declare function addProperty(object: Record<string, unknown>, key: string, value: unknown): void;
