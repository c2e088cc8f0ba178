// The frame around each of the store's Lua scripts. Redis runs a script whole, with nothing between.
import { createHash } from 'node:crypto';
import { READS_LAYOUT_1 } from './layout-1.js';
/** A later release that this one could not share a Redis with sets the key `layout` higher. */
const LAYOUT = 2;
/**
 * `root` starts every key, and `given` is the call's JSON. Binary values follow it in ARGV. A client
 * may queue a command through an outage: past its deadline, it only tells the time.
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

  -- Redis checks its memory only at a script's first write, and never for a deletion.
  local function goOnWhenFull() redis.call('DEL', KEYS[2]) end`;
/** `body` returns a value for JSON and then, if it likes, a list of binary values. */
export function script(body) {
    const text = `${OPENING}${READS_LAYOUT_1}
    local function run() ${body}
    end
    local answer, bytes = run()
    return { clock, cjson.encode({ answer }), bytes }`;
    return { text, sha: createHash('sha1').update(text).digest('hex') };
}
/** Lua cannot tell an empty list from an empty object, and writes `{}`. */
export const itemsOf = (list) => Array.isArray(list) ? list : [];
