// Whether this Redis could lose records. INFO tells, even where a provider forbids CONFIG.
import { emitWarning } from '../../../warnings.js';
import type { Connection } from './connection.js';
import { script } from './script.js';

/** In a script, so that on a cluster it asks the node that holds the store. */
const SETTINGS = script(
  [],
  `
  local memory, persistence = redis.pcall('INFO', 'memory'), redis.pcall('INFO', 'persistence')
  if type(memory) ~= 'string' or type(persistence) ~= 'string' then return {} end
  return {
    limit = memory:match('maxmemory:(%d+)'),
    policy = memory:match('maxmemory_policy:([%w-]+)'),
    appendOnly = persistence:match('aof_enabled:(%d)'),
  }`,
);

interface Settings {
  limit?: string;
  policy?: string;
  appendOnly?: string;
}

const CONSEQUENCE = 'A job whose record is lost runs again, and a dead letter is gone.';

export async function warnOfLosses(redis: Connection): Promise<void> {
  const { limit, policy, appendOnly } = await redis.run<Settings>(SETTINGS, {});
  // A `volatile-*` policy evicts only keys with a TTL, which no record has.
  if (policy?.startsWith('allkeys') && limit !== '0') {
    const text = `Redis may evict the store's records: its maxmemory-policy is ${policy}.`;
    emitWarning('REDIS_EVICTION', `${text} ${CONSEQUENCE} Set it to noeviction.`);
  }
  if (appendOnly === '0') {
    const text = 'Redis has no append-only file, so a restart loses all since its last snapshot.';
    emitWarning('REDIS_PERSISTENCE', `${text} ${CONSEQUENCE} Set appendonly to yes.`);
  }
  if (policy === undefined || appendOnly === undefined) {
    const text = "Redis's INFO is forbidden, or does not say whether it could lose records.";
    emitWarning(
      'REDIS_UNCHECKED',
      `${text} It needs maxmemory-policy noeviction, and appendonly yes.`,
    );
  }
}
