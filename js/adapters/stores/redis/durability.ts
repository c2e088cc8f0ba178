// Checks whether this Redis could lose records. It uses INFO, because some providers forbid CONFIG.
import { StoreError } from '../../../errors.js';
import { script } from './script.js';

/** INFO runs in a script, so that a cluster routes it to the node that holds the store. */
export const SETTINGS = script(`
  local function find(section, name, value)
    local info = redis.pcall('INFO', section)
    return type(info) == 'string' and info:match('\\n' .. name .. (value or ':([%w-]+)')) or nil
  end
  local hearsReplica
  for line in (find('replication', '', '(.*)') or ''):gmatch('state=online[^\\n]*') do
    -- The lag is in whole seconds. It may be -1, or missing.
    if tonumber(line:match('lag=(%d+)') or 0) < 3 then hearsReplica = 'yes' end
  end
  return {
    limit = find('memory', 'maxmemory'), policy = find('memory', 'maxmemory_policy'),
    appendOnly = find('persistence', 'aof_enabled'),
    hasReplica = find('replication', 'slave%d+:[^\\n]*state', '=(online)'),
    hearsReplica = hearsReplica, role = find('replication', 'role'),
    server = find('server', 'run_id'), formerPrimary = find('replication', 'master_replid2'),
  }`);

export type RedisSettings = Partial<
  Record<
    | 'limit'
    | 'policy'
    | 'appendOnly'
    | 'hasReplica'
    | 'hearsReplica'
    | 'role'
    | 'server'
    | 'formerPrimary',
    string
  >
>;

function dangersIn({ limit, policy, appendOnly }: RedisSettings): string[] {
  if (policy === undefined || appendOnly === undefined) {
    return [
      "Redis's INFO is forbidden, or does not say whether it could lose records. Allow INFO.",
    ];
  }
  const dangers: string[] = [];
  // A `volatile-*` policy evicts only keys with a TTL, which no record has.
  if (policy.startsWith('allkeys') && limit !== '0') {
    dangers.push(
      `Redis may evict the store's records. Set maxmemory-policy to noeviction, not ${policy}.`,
    );
  }
  if (appendOnly === '0') {
    dangers.push(
      'Redis has no append-only file, so a crash loses recent records. Set appendonly to yes.',
    );
  }
  return dangers;
}

export function mayLoseData(settings: RedisSettings): StoreError | undefined {
  const dangers = dangersIn(settings);
  if (dangers.length === 0) return undefined;
  const consequence = 'A job whose record is lost runs again, and a dead letter is gone.';
  const text = `${dangers.join(' ')} ${consequence} Where that is acceptable, pass acceptDataLoss: true.`;
  return new StoreError(text, { code: 'MAY_LOSE_DATA' });
}

/**
 * Returns the server's run id if its writes must wait for a replica. `before` is the last such id.
 * A server that has lost its replica goes on waiting, even after a restart. A promoted replica does
 * not, since a failover is meant to restore the service.
 */
export function replicatedServer(settings: RedisSettings, before: string | undefined) {
  const { server = '', role, hasReplica, formerPrimary = '' } = settings;
  // A replica must get the write and refuse it, which is what makes the store reconnect.
  if (role === 'slave') return undefined;
  const wasNotPromoted = /^0+$/.test(formerPrimary);
  const isSamePrimary = before !== undefined && (server === before || wasNotPromoted);
  return hasReplica || isSamePrimary ? server : undefined;
}

export function notReplicated(): StoreError {
  const text = 'No replica of Redis has confirmed the write, so a failover could lose it.';
  const cure = 'Bring a replica back, or restart the workers if this Redis is to have none.';
  return new StoreError(`${text} ${cure}`, { code: 'NOT_REPLICATED' });
}
