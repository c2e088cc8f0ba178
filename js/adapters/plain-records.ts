// For the stores that hold their records as plain objects.

export const hex = (hash: Buffer): string => hash.toString('hex');

/** A copy, without the members that say nothing. */
export function compact<T extends object>(record: { [K in keyof T]: T[K] | undefined }): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}
