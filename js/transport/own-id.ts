// Builds a deduplication id that contains the publish id. A broker that keeps the deduplication id,
// as BullMQ does, then needs no header for the publish id.

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const IS_UUID = new RegExp(`^${UUID}$`);
const HOLDS_PUBLISH_ID = new RegExp(`^${UUID}-qc[0-9a-f]{10}$`);

/**
 * Returns undefined unless `id` is a UUID, whose characters every broker accepts. `scope` is a hash
 * of the contract's name and the job type.
 */
export function ownDeduplicationId(id: string, scope: string, isKeyless: boolean) {
  return IS_UUID.test(id) ? `${id}-${isKeyless ? 'qc' : ''}${scope.slice(0, 10)}` : undefined;
}

export function publishIdIn(deduplicationId: string | undefined): string | undefined {
  const holdsOne = deduplicationId !== undefined && HOLDS_PUBLISH_ID.test(deduplicationId);
  return holdsOne ? deduplicationId.slice(0, deduplicationId.lastIndexOf('-')) : undefined;
}
