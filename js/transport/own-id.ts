// A deduplication id that has its publish's id in it. A broker that keeps the former, as BullMQ
// does, then needs no header for the latter.

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const IS_UUID = new RegExp(`^${UUID}$`);
const HOLDS_PUBLISH_ID = new RegExp(`^${UUID}-qc[0-9a-f]{10}$`);

/** Undefined unless `id` is a UUID, as every broker takes one. `scope` is a hash of the kind of job. */
export function ownDeduplicationId(id: string, scope: string, isKeyless: boolean) {
  return IS_UUID.test(id) ? `${id}-${isKeyless ? 'qc' : ''}${scope.slice(0, 10)}` : undefined;
}

export function publishIdIn(deduplicationId: string | undefined): string | undefined {
  const holdsOne = deduplicationId !== undefined && HOLDS_PUBLISH_ID.test(deduplicationId);
  return holdsOne ? deduplicationId.slice(0, deduplicationId.lastIndexOf('-')) : undefined;
}
