"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.findLetters = findLetters;
exports.groupLetters = groupLetters;
exports.readContent = readContent;
// Finds and counts the dead letters that a filter selects, a few hundred to a script.
const cause_js_1 = require("../../../store/cause.js");
const dead_letters_js_1 = require("../../../store/dead-letters.js");
const letter_indexes_js_1 = require("./letter-indexes.js");
const read_js_1 = require("./read.js");
const script_js_1 = require("./script.js");
/** With more causes than this, reading the whole class costs less than merging their indexes. */
const MOST_MERGED = 20;
const NO_ID = Number.MAX_SAFE_INTEGER;
/** The lowest id that was created at a time or later, by bisection. */
const FIRST_ID_FROM = (0, script_js_1.script)(`
  local all = root .. 'letters:any'
  local low, high, first = 0, redis.call('ZCARD', all), nil
  while low < high do
    local middle = math.floor((low + high) / 2)
    local id = redis.call('ZRANGE', all, middle, middle)[1]
    local record = asText(redis.call('HGET', root .. 'letter:' .. id, 'record')) or ''
    if tonumber(record:match('"createdAt":(%d+)') or 0) >= given then high, first = middle, id else low = middle + 1 end
  end
  return first`);
async function rangeOf(redis, { since, until, throughId }) {
    const firstFrom = async (time) => Number((await redis.run(FIRST_ID_FROM, time)) ?? NO_ID);
    const beforeUntil = until === undefined ? NO_ID : (await firstFrom(until)) - 1;
    const lowest = since === undefined ? 0 : await firstFrom(since);
    return { lowest, highest: Math.min(beforeUntil, Number(throughId ?? NO_ID)) };
}
async function lettersWith(redis, ids) {
    const found = await (0, read_js_1.inTurns)(ids, (some) => (0, read_js_1.read)(redis, some.map((letterId) => ({ letterId }))));
    return found.map(({ letters }) => letters?.[0]);
}
async function causesIn(redis, letterClass, selection) {
    const names = [];
    for (let from = '-';; from = `(${names.at(-1)}`) {
        const [page] = await (0, read_js_1.call)(redis, [
            ['ZRANGEBYLEX', `letters:causes:${letterClass}`, from, '+', 'LIMIT', 0, read_js_1.MOST_AT_ONCE],
        ]);
        names.push(...page);
        if (page.length < read_js_1.MOST_AT_ONCE)
            break;
    }
    const wanted = names.filter((name) => (0, cause_js_1.hasCause)((0, letter_indexes_js_1.causeNamed)(name), selection));
    return wanted.map((name) => (0, letter_indexes_js_1.causeIn)(letterClass, name));
}
/** Those that hold all the selected letters, and the fewest others. */
async function narrowestIndexes(redis, selection, state) {
    const { subjectHash, jobKeys, isOwnerless, uncertain } = selection;
    if (subjectHash)
        return [`letters:of:${subjectHash}`];
    if (jobKeys)
        return jobKeys.map((key) => `letters:of-job:${key}`);
    if (isOwnerless)
        return ['letters:ownerless'];
    const wanted = state === 'open' && uncertain ? 'uncertain' : state;
    if (cause_js_1.CAUSE_MEMBERS.every((name) => selection[name] === undefined))
        return [`letters:${wanted}`];
    const classes = wanted === 'any' ? dead_letters_js_1.DEAD_LETTER_STATES : [wanted];
    const causes = (await Promise.all(classes.map((one) => causesIn(redis, one, selection)))).flat();
    return causes.length > MOST_MERGED ? [`letters:${wanted}`] : causes.map(({ index }) => index);
}
async function findLetters(redis, selection, page) {
    const { state, isNewestFirst, limit } = page;
    const { lowest, highest } = await rangeOf(redis, selection);
    const indexes = selection.ids ? [] : await narrowestIndexes(redis, selection, state);
    const [command, sign] = isNewestFirst ? ['ZREVRANGEBYSCORE', -1] : ['ZRANGEBYSCORE', 1];
    const [start, end] = isNewestFirst ? [highest, lowest] : [lowest, highest];
    const letters = [];
    for (let { after } = page; letters.length < limit;) {
        const from = after === undefined ? start : sign * Math.max(sign * start, sign * Number(after) + 1);
        const calls = indexes.map((index) => [command, index, from, end, 'LIMIT', 0, read_js_1.MOST_AT_ONCE]);
        const ids = [...new Set(selection.ids ?? (await (0, read_js_1.call)(redis, calls)).flat())]
            .filter((id) => sign * (Number(id) - from) >= 0)
            .sort((a, b) => sign * (Number(a) - Number(b)))
            .slice(0, read_js_1.MOST_AT_ONCE);
        for (const letter of await lettersWith(redis, ids)) {
            if (letter && [letter.state, 'any'].includes(state) && (0, cause_js_1.isSelected)(letter, selection))
                letters.push(letter);
        }
        if (ids.length < read_js_1.MOST_AT_ONCE)
            break;
        after = ids.at(-1);
    }
    return letters.slice(0, limit);
}
/** Where the causes' indexes answer the filter, it reads two letters of each, however many there are. */
async function groupLetters(redis, selection) {
    const { ids, subjectHash, uncertain } = selection;
    if (ids || subjectHash || uncertain === false)
        return (0, cause_js_1.groupsOf)(await findLetters(redis, selection, dead_letters_js_1.EVERY_OPEN));
    const { lowest, highest } = await rangeOf(redis, selection);
    const causes = await causesIn(redis, uncertain ? 'uncertain' : 'open', selection);
    const count = async (some) => {
        const calls = some.flatMap(({ index }) => [
            ['ZCOUNT', index, lowest, highest],
            ['ZRANGEBYSCORE', index, lowest, highest, 'LIMIT', 0, 1],
            ['ZREVRANGEBYSCORE', index, highest, lowest, 'LIMIT', 0, 1],
        ]);
        const replies = await (0, read_js_1.call)(redis, calls);
        const ends = await lettersWith(redis, replies.flatMap((reply, at) => (at % 3 ? (reply[0] ?? '0') : [])));
        return some.flatMap(({ name }, at) => {
            const [count, [lastId]] = [Number(replies[3 * at]), replies[3 * at + 2]];
            const [oldestAt, newestAt] = [0, 1].map((end) => new Date(ends[2 * at + end]?.createdAt ?? 0));
            return count === 0 ? [] : { ...(0, letter_indexes_js_1.causeNamed)(name), count, lastId, oldestAt, newestAt };
        });
    };
    return (0, read_js_1.inTurns)(causes, count, Math.floor(read_js_1.MOST_AT_ONCE / 3));
}
const CONTENT = (0, script_js_1.script)(`
  local found = redis.call('HMGET', root .. 'letter:' .. given, 'failure', 'body', 'correctedBody')
  return found[1] or '{}', { found[2] or nil, found[3] or nil }`);
async function readContent(redis, letterId) {
    const { answer, bytes } = await redis.runForBytes(CONTENT, letterId);
    return { ...JSON.parse(answer), body: bytes[0], correctedBody: bytes[1] };
}
