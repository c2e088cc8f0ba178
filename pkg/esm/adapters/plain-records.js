// For the stores that hold their records as plain objects.
export const hex = (hash) => hash.toString('hex');
/** A copy, without the members that say nothing. */
export function compact(record) {
    return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}
