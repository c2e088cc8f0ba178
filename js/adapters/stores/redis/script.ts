// The frame around each of the store's Lua scripts. Redis runs a script whole, with nothing between.
import { createHash } from 'node:crypto';

export interface Script {
  readonly text: string;
  readonly sha: string;
}

interface Traits {
  /** For what ends a job or frees memory, which Redis would otherwise refuse at `maxmemory`. */
  readonly runsWhenFull?: boolean;
  /** For what would have a second effect if a client sent it again after a lost reply. */
  readonly runsOnce?: boolean;
}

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
export function script(parts: readonly string[], body: string, traits: Traits = {}): Script {
  const text = [
    OPENING,
    ...parts,
    traits.runsWhenFull ? RUN_WHEN_FULL : '',
    `local function run() ${body}\nend`,
    traits.runsOnce ? ANSWER_ONCE : ANSWER,
  ].join('\n');
  return { text, sha: createHash('sha1').update(text).digest('hex') };
}

/**
 * Users' text and numbers pass through Lua as JSON that it never opens, since its own parser
 * refuses a lone surrogate and rounds to 14 digits.
 */
export type Sealed<T> = string & { readonly sealed?: T };

export function seal<T>(value: T): undefined extends T ? Sealed<T> | undefined : Sealed<T> {
  return JSON.stringify(value) as never;
}

export function unseal<T>(sealed: Sealed<T>): T;
export function unseal<T>(sealed: Sealed<T> | undefined): T | undefined;
export function unseal<T>(sealed: Sealed<T> | undefined): T | undefined {
  return sealed === undefined ? undefined : JSON.parse(sealed);
}

/** Lua cannot tell an empty list from an empty object, and writes `{}`. */
export type List<T> = T[] | Record<string, never>;

export const itemsOf = <T>(list: List<T> | undefined): T[] => (Array.isArray(list) ? list : []);

export const hex = (hash: Buffer): string => hash.toString('hex');

/** A copy, without the members that say nothing. */
export function compact<T extends object>(record: { [K in keyof T]: T[K] | undefined }): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T;
}
