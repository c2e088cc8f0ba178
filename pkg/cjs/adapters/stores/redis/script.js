"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.itemsOf = void 0;
exports.script = script;
// The frame around each of the store's Lua scripts. Redis runs a script whole, with nothing between.
const node_crypto_1 = require("node:crypto");
const layout_1_js_1 = require("./layout-1.js");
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
function script(body) {
    const text = `${OPENING}${layout_1_js_1.READS_LAYOUT_1}
    local function run() ${body}
    end
    local answer, bytes = run()
    return { clock, cjson.encode({ answer }), bytes }`;
    return { text, sha: (0, node_crypto_1.createHash)('sha1').update(text).digest('hex') };
}
/** Lua cannot tell an empty list from an empty object, and writes `{}`. */
const itemsOf = (list) => Array.isArray(list) ? list : [];
exports.itemsOf = itemsOf;
