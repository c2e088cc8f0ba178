// The code that wraps each of the store's Lua scripts. Redis runs a script atomically.
import { createHash } from 'node:crypto';
import { READS_LAYOUT_1 } from './layout-1.js';

/**
 * The version of the record format. A later release that cannot share a Redis with this one sets
 * the key `layout` higher, and this release's scripts then refuse to run.
 */
const LAYOUT = 2;

export interface Script {
  readonly text: string;
  readonly sha: string;
}

/**
 * The start of every script. `root` is the prefix of every key, and `given` is the call's JSON
 * argument. Binary values follow that in ARGV. A client may queue a command during an outage, so a
 * script that is past its deadline only returns the time.
 */
const OPENING = `
  local time = redis.call('TIME')
  local clock = time[1] * 1000 + math.floor(time[2] / 1000)
  local deadline = tonumber(ARGV[1])
  if clock >= deadline then return { clock } end
  local root, now, given = KEYS[1], clock, cjson.decode(ARGV[2])
  if tonumber(redis.call('GET', root .. 'layout') or 0) > ${LAYOUT} then
    return redis.error_reply('STORE_TOO_NEW layout')
  end

  -- Lets the script write even when Redis is full. Redis checks its memory only at a script's first
  -- write, and never for a deletion.
  local function goOnWhenFull() redis.call('DEL', KEYS[2]) end`;

/**
 * Builds a script. `body` returns a value to encode as JSON, and optionally a list of binary
 * values.
 */
export function script(body: string): Script {
  const text = `${OPENING}${READS_LAYOUT_1}
    local function run() ${body}
    end
    local answer, bytes = run()
    return { clock, cjson.encode({ answer }), bytes }`;
  return { text, sha: createHash('sha1').update(text).digest('hex') };
}

/** Lua cannot tell an empty list from an empty object, and encodes both as `{}`. */
export const itemsOf = <T>(list: T[] | object | undefined): T[] =>
  Array.isArray(list) ? list : [];
