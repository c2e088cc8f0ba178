// Checks whether this Redis could lose records. It uses INFO, because some providers forbid CONFIG.
import { StoreError } from '../../../errors.js';
import { script } from './script.js';

/** INFO runs in a script, so that a cluster routes it to the node that holds the store. */
export const SETTINGS = script(`
  local info = ''
  for _, section in ipairs({ 'server', 'memory', 'persistence', 'replication' }) do
    local text = redis.pcall('INFO', section)
    if type(text) == 'string' then info = info .. text end
  end
  local function find(name) return info:match('\\n' .. name .. ':([%w-]+)') end
  local replicas, heard = 0, 0
  for line in info:gmatch('state=online[^\\n]*') do
    -- A replica that is loading its snapshot can neither confirm a write nor be promoted.
    local isLoading = line:find('offset=0,', 1, true) and find('master_repl_offset') ~= '0'
    if not isLoading then
      replicas = replicas + 1
      -- The lag is in whole seconds. It may be -1, or missing.
      if tonumber(line:match('lag=(%d+)') or 0) < 3 then heard = heard + 1 end
    end
  end
  return {
    limit = find('maxmemory'), policy = find('maxmemory_policy'), appendOnly = find('aof_enabled'),
    replicas = replicas, heardReplicas = heard, role = find('role'),
    server = find('run_id'), formerPrimary = find('master_replid2'),
  }`);

export interface RedisSettings
  extends Partial<
    Record<'limit' | 'policy' | 'appendOnly' | 'role' | 'server' | 'formerPrimary', string>
  > {
  /** How many replicas are connected and in step. */
  readonly replicas: number;
  /** How many of those have answered in the last seconds. */
  readonly heardReplicas: number;
}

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
