// The frame around each of the store's Lua scripts. Redis runs a script whole, with nothing between.
import { createHash } from 'node:crypto';
/**
 * `root` starts every key. `given` is the call's JSON, and `bytes` its one binary value, if any.
 * A client may queue a command through an outage: past its deadline, it only tells the time.
 */
const OPENING = `
  local time = redis.call('TIME')
  local clock = time[1] * 1000 + math.floor(time[2] / 1000)
  local deadline = tonumber(ARGV[1])
  if clock >= deadline then return { clock } end
  local root, now, given, bytes = KEYS[1], clock, cjson.decode(ARGV[3]), ARGV[4]

  -- Redis serves nobody else during a script. So one that walks through records stops when it has
  -- spent this much, and is called again. A small record costs one.
  local budget = 500

  local function unpacked(record)
    if not record then return nil end
    budget = budget - 1 - #record / 4096
    return cmsgpack.unpack(record)
  end

  local function contains(list, wanted)
    for _, item in ipairs(list) do
      if item == wanted then return true end
    end
    return false
  end`;
/** Redis checks its memory only at a script's first write, and never for a deletion. */
const RUN_WHEN_FULL = "redis.call('DEL', KEYS[2])";
const ANSWER = `
  local answer, answerBytes = run()
  return { clock, cjson.encode({ answer }), answerBytes }`;
/** The answer is kept for as long as the call could come again. It must hold nothing personal. */
const ANSWER_ONCE = `
  local receipt = root .. 'receipt:' .. ARGV[2]
  local answer = redis.call('GET', receipt)
  if not answer then
    answer = cjson.encode({ (run()) })
    redis.call('SET', receipt, answer, 'PX', deadline - clock)
  end
  return { clock, answer }`;
/** `body` may use what `parts` define. It returns a value for JSON and then, if it likes, bytes. */
export function script(parts, body, traits = {}) {
    const text = [
        OPENING,
        ...parts,
        traits.runsWhenFull ? RUN_WHEN_FULL : '',
        `local function run() ${body}\nend`,
        traits.runsOnce ? ANSWER_ONCE : ANSWER,
    ].join('\n');
    return { text, sha: createHash('sha1').update(text).digest('hex') };
}
export function seal(value) {
    return JSON.stringify(value);
}
export function unseal(sealed) {
    return sealed === undefined ? undefined : JSON.parse(sealed);
}
export const itemsOf = (list) => (Array.isArray(list) ? list : []);
export const hex = (hash) => hash.toString('hex');
/** A copy, without the members that say nothing. */
export function compact(record) {
    return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}
