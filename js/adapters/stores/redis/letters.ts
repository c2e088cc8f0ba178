// Finds and counts the dead letters that a filter selects, a few hundred to a script.
import { CAUSE_MEMBERS, groupsOf, type StoredGroup } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import { EVERY_OPEN, hasCause, isSelected, type Page } from '../../../store/dead-letter-filter.js';
import { DEAD_LETTER_STATES } from '../../../store/states.js';
import type { LetterRecord } from '../../../store/stored.js';
import type { RedisConnection } from './connection.js';
import { causeIn, causeNamed, repeatsIn } from './letter-indexes.js';
import { call, inTurns, MOST_AT_ONCE, type RedisCommand, read } from './read.js';
import { script } from './script.js';

/** With more causes than this, reading the whole class costs less than merging their indexes. */
const MOST_MERGED = 20;
const IDS_AT_ONCE = 5_000;
/** How many of a cause's latest repeated letters are searched for one in the filter's time range. */
const LATEST_REPEATS = 20;
const NO_ID = Number.MAX_SAFE_INTEGER;

/** Finds, by binary search, the lowest id of a letter that was created at or after a given time. */
const FIRST_ID_FROM = script(`
  local all = root .. 'letters:any'
  local low, high, first = 0, redis.call('ZCARD', all), nil
  while low < high do
    local middle = math.floor((low + high) / 2)
    local id = redis.call('ZRANGE', all, middle, middle)[1]
    local record = asText(redis.call('HGET', root .. 'letter:' .. id, 'record')) or ''
    if tonumber(record:match('"createdAt":(%d+)') or 0) >= given then high, first = middle, id else low = middle + 1 end
  end
  return first`);

async function rangeOf(redis: RedisConnection, { since, until, throughId }: Selection) {
  const firstFrom = async (time: number) => Number((await redis.run(FIRST_ID_FROM, time)) ?? NO_ID);
  const beforeUntil = until === undefined ? NO_ID : (await firstFrom(until)) - 1;
  const lowest = since === undefined ? 0 : await firstFrom(since);
  return { lowest, highest: Math.min(beforeUntil, Number(throughId ?? NO_ID)) };
}

async function readLetters(redis: RedisConnection, ids: string[]) {
  const found = await inTurns(ids, (some) =>
    read(
      redis,
      some.map((letterId) => ({ letterId })),
    ),
  );
  return found.map(({ letters }) => letters?.[0]);
}

async function causesIn(redis: RedisConnection, letterClass: string, selection: Selection) {
  const names: string[] = [];
  for (let from = '-'; ; from = `(${names.at(-1)}`) {
    const [page] = await call(redis, [
      ['ZRANGEBYLEX', `letters:causes:${letterClass}`, from, '+', 'LIMIT', 0, MOST_AT_ONCE],
    ]);
    names.push(...page);
    if (page.length < MOST_AT_ONCE) break;
  }
  const wanted = names.filter((name) => hasCause(causeNamed(name), selection));
  return wanted.map((name) => causeIn(letterClass, name));
}

/** The indexes that hold all the selected letters, and as few other letters as possible. */
async function narrowestIndexes(
  redis: RedisConnection,
  selection: Selection,
  state: Page['state'],
) {
  const { subjectHash, jobKeys, isOwnerless, uncertain } = selection;
  if (subjectHash) return [`letters:of:${subjectHash}`];
  if (jobKeys) return jobKeys.map((key) => `letters:of-job:${key}`);
  if (isOwnerless) return ['letters:ownerless'];
  const wanted = state === 'open' && uncertain ? 'uncertain' : state;
  if (CAUSE_MEMBERS.every((name) => selection[name] === undefined)) return [`letters:${wanted}`];
  const classes = wanted === 'any' ? DEAD_LETTER_STATES : [wanted];
  const causes = (await Promise.all(classes.map((one) => causesIn(redis, one, selection)))).flat();
  return causes.length > MOST_MERGED ? [`letters:${wanted}`] : causes.map(({ index }) => index);
}

export async function findLetters(redis: RedisConnection, selection: Selection, page: Page) {
  const { state, isNewestFirst, limit } = page;
  const { lowest, highest } = await rangeOf(redis, selection);
  const indexes = selection.ids ? [] : await narrowestIndexes(redis, selection, state);
  const [command, sign] = isNewestFirst ? ['ZREVRANGEBYSCORE', -1] : ['ZRANGEBYSCORE', 1];
  const [start, end] = isNewestFirst ? [highest, lowest] : [lowest, highest];
  const letters: LetterRecord[] = [];
  for (let { after } = page; letters.length < limit; ) {
    const from =
      after === undefined ? start : sign * Math.max(sign * start, sign * Number(after) + 1);
    const calls = indexes.map(
      (index): RedisCommand => [command, index, from, end, 'LIMIT', 0, MOST_AT_ONCE],
    );
    const ids = [...new Set(selection.ids ?? (await call(redis, calls)).flat())]
      .filter((id) => sign * (Number(id) - from) >= 0)
      .sort((a, b) => sign * (Number(a) - Number(b)))
      .slice(0, MOST_AT_ONCE);
    for (const letter of await readLetters(redis, ids)) {
      if (letter && [letter.state, 'any'].includes(state) && isSelected(letter, selection))
        letters.push(letter);
    }
    if (ids.length < MOST_AT_ONCE) break;
    after = ids.at(-1);
  }
  return letters.slice(0, limit);
}

const isIndexed = ({ ids, subjectHash, uncertain }: Selection) =>
  !ids && !subjectHash && uncertain !== false;

/**
 * Groups the open letters by cause. If the causes' indexes can answer the filter, it reads only
 * three letters for each cause, however many letters there are.
 */
export async function groupLetters(
  redis: RedisConnection,
  selection: Selection,
): Promise<StoredGroup[]> {
  const { uncertain } = selection;
  if (!isIndexed(selection)) return groupsOf(await findLetters(redis, selection, EVERY_OPEN));
  const { lowest, highest } = await rangeOf(redis, selection);
  const causes = await causesIn(redis, uncertain ? 'uncertain' : 'open', selection);
  const isInRange = (id: string) => Number(id) >= lowest && Number(id) <= highest;
  const count = async (some: typeof causes) => {
    const calls = some.flatMap(({ index }): RedisCommand[] => [
      ['ZCOUNT', index, lowest, highest],
      ['ZRANGEBYSCORE', index, lowest, highest, 'LIMIT', 0, 1],
      ['ZREVRANGEBYSCORE', index, highest, lowest, 'LIMIT', 0, 1],
      ['ZREVRANGE', repeatsIn(index), 0, LATEST_REPEATS - 1],
    ]);
    const replies = await call(redis, calls);
    const found = some.map((_, at) => {
      const [count, [first], [lastId], repeats] = replies.slice(4 * at);
      return { count: Number(count), lastId, ids: [first, lastId, repeats.find(isInRange)] };
    });
    const letters = await readLetters(
      redis,
      found.flatMap(({ ids }) => ids.map((id) => id ?? '0')),
    );
    return some.flatMap(({ name }, at) => {
      const { count, lastId } = found[at];
      const [first, last, repeated] = letters.slice(3 * at);
      const [oldestAt, newestAt] = [first, last].map((it) => new Date(it?.createdAt ?? 0));
      const lastSeenAt = new Date(Math.max(last?.lastSeenAt ?? 0, repeated?.lastSeenAt ?? 0));
      return count === 0
        ? []
        : { ...causeNamed(name), count, lastId, oldestAt, newestAt, lastSeenAt };
    });
  };
  return inTurns(causes, count, MOST_AT_ONCE / 4);
}

export async function findLetterIds(
  redis: RedisConnection,
  selection: Selection,
): Promise<string[]> {
  if (!isIndexed(selection))
    return (await findLetters(redis, selection, EVERY_OPEN)).map(({ id }) => id);
  const { lowest, highest } = await rangeOf(redis, selection);
  const pages: string[][] = [];
  for (const { index } of await causesIn(
    redis,
    selection.uncertain ? 'uncertain' : 'open',
    selection,
  )) {
    for (let from = lowest; from <= highest; ) {
      const [page] = await call(redis, [
        ['ZRANGEBYSCORE', index, from, highest, 'LIMIT', 0, IDS_AT_ONCE],
      ]);
      pages.push(page);
      from = page.length < IDS_AT_ONCE ? Infinity : Number(page.at(-1)) + 1;
    }
  }
  return pages.flat();
}

const CONTENT = script(`
  local found = redis.call('HMGET', root .. 'letter:' .. given, 'failure', 'body', 'correctedBody')
  return found[1] or '{}', { found[2] or nil, found[3] or nil }`);

export async function readContent(redis: RedisConnection, letterId: string) {
  const { answer, bytes } = await redis.runForBytes<string>(CONTENT, letterId);
  return { ...JSON.parse(answer), body: bytes[0], correctedBody: bytes[1] };
}
