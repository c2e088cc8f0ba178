// Finding the dead letters that a filter selects, a few hundred to a script.
import { CAUSE_MEMBERS, hasCause, type StoredGroup } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import type { DeadLetter, DeadLetterState, Page } from '../../../store/dead-letters.js';
import type { Connection } from './connection.js';
import { causeNamed, type StoredLetter, sealCause, toDeadLetter, WITH_LETTERS } from './letters.js';
import { hex, itemsOf, type List, type Script, script } from './script.js';

const STATES = Object.keys({
  open: true,
  redriven: true,
  discarded: true,
  erased: true,
} satisfies Record<DeadLetterState, true>);

const BATCH = 250;
/** The most ids that one script merges from the indexes of several causes. */
const MOST_MERGED = 4000;
const MOST_CAUSES_MERGED = 200;

const ID_RANGE = `
  -- The lowest id that was created at \`time\` or later, by bisection.
  local function firstIdFrom(time)
    local all = root .. 'letters:any'
    local low, high, id = 0, redis.call('ZCARD', all), 2 ^ 53
    while low < high do
      local middle = math.floor((low + high) / 2)
      local letter = readLetter(redis.call('ZRANGE', all, middle, middle)[1])
      if letter and letter.createdAt >= time then high, id = middle, tonumber(letter.id) else low = middle + 1 end
    end
    return id
  end

  local lowest, highest = given.lowest, given.highest
  if given.since then lowest = math.max(lowest, firstIdFrom(given.since)) end
  if given.before then highest = math.min(highest, firstIdFrom(given.before) - 1) end

  local function idsIn(index, isNewestFirst, count)
    if isNewestFirst then return redis.call('ZREVRANGEBYSCORE', index, highest, lowest, 'LIMIT', 0, count) end
    return redis.call('ZRANGEBYSCORE', index, lowest, highest, 'LIMIT', 0, count)
  end`;

const SEARCH = `
  local function candidates()
    if given.ids then return given.ids end
    if given.index then return idsIn(root .. 'letters:' .. given.index, given.isNewestFirst, ${BATCH}) end
    local ids, sign = {}, given.isNewestFirst and -1 or 1
    for _, cause in ipairs(given.causes) do
      for _, id in ipairs(idsIn(causeIndex(unpack(cause)), given.isNewestFirst, ${BATCH})) do
        ids[#ids + 1] = sign * id
      end
    end
    table.sort(ids)
    local first = {}
    for i = 1, math.min(#ids, ${BATCH}) do first[i] = tostring(sign * ids[i]) end
    return first
  end

  local function isSelected(letter)
    local id = tonumber(letter.id)
    if id < lowest or id > highest or given.state ~= 'any' and given.state ~= letter.state then return false end
    for member, wanted in pairs(given.cause) do
      if letter.cause[member] ~= wanted then return false end
    end
    if given.subject and not contains(letter.subjects, given.subject)
      and not contains(letter.addedSubjects or {}, given.subject) then return false end
    return given.uncertain == nil or given.uncertain == (#uncertainStepsOf(letter) > 0)
  end

  -- Gathers what \`take\` makes of each selected letter. \`reached\` is absent at the end of the search.
  local function search(take)
    local ids, found = candidates(), {}
    for _, id in ipairs(ids) do
      local letter = readLetter(id)
      if letter and isSelected(letter) then found[#found + 1] = take(letter) end
      if budget <= 0 or #found == given.limit then return { found = found, reached = id } end
    end
    return { found = found, reached = ids[${BATCH}] }
  end`;

/** The parts of a script that calls `search`. */
export const WITH_SEARCH = [...WITH_LETTERS, ID_RANGE, SEARCH];

const EVERY_OPEN: Page = { state: 'open', isNewestFirst: false, after: undefined, limit: Infinity };

function rangeOf({ throughId, since, until }: Selection) {
  return { lowest: 0, highest: Number(throughId ?? Number.MAX_SAFE_INTEGER), since, before: until };
}

/** Runs a script that calls `search` until it has been through the page, and yields what it finds. */
export async function* search<Found>(
  redis: Connection,
  searching: Script,
  selection: Selection,
  { page = EVERY_OPEN, ...extra }: { page?: Page; action?: string } = {},
): AsyncGenerator<Found[]> {
  const { state, isNewestFirst } = page;
  const { subjectHash, uncertain } = selection;
  const sign = isNewestFirst ? -1 : 1;
  const ids = selection.ids && [...new Set(selection.ids)].sort((a, b) => sign * (+a - +b));
  const given = {
    ...extra,
    ...rangeOf(selection),
    ...(!ids && (await narrowestSource(redis, selection, state))),
    ...{ state, isNewestFirst, uncertain, cause: sealCause(selection) },
    subject: subjectHash && hex(subjectHash),
  };
  let position = 0;
  for (let { after, limit } = page; limit > 0; ) {
    if (after !== undefined) {
      if (isNewestFirst) given.highest = Math.min(given.highest, +after - 1);
      else given.lowest = +after + 1;
      while (ids && sign * (+ids[position] - +after) <= 0) position++;
    }
    const { found, reached } = await redis.run<{ found: List<Found>; reached?: string }>(
      searching,
      {
        ...given,
        ids: ids?.slice(position, position + BATCH),
        limit: Math.min(limit, BATCH),
      },
    );
    yield itemsOf(found);
    if (reached === undefined) return;
    after = reached;
    limit -= itemsOf(found).length;
  }
}

/** The index, or the causes' indexes, with the fewest letters that are not selected. */
async function narrowestSource(redis: Connection, selection: Selection, state: Page['state']) {
  if (selection.subjectHash) return { index: `of:${hex(selection.subjectHash)}` };
  const wanted = state === 'open' && selection.uncertain ? 'uncertain' : state;
  if (CAUSE_MEMBERS.every((name) => selection[name] === undefined)) return { index: wanted };
  const causes: string[][] = [];
  let merged = 0;
  for (const among of wanted === 'any' ? STATES : [wanted]) {
    for (const { name, count } of await countByCause(redis, selection, among)) {
      causes.push([among, name]);
      merged += Math.min(count, BATCH);
    }
  }
  return merged > MOST_MERGED || causes.length > MOST_CAUSES_MERGED
    ? { index: wanted }
    : { causes };
}

const LIST = script(
  WITH_SEARCH,
  `
  return search(function(letter)
    letter.uncertainSteps = uncertainStepsOf(letter)
    return letter
  end)`,
);

export async function list(redis: Connection, selection: Selection, page: Page) {
  const letters: DeadLetter[] = [];
  for await (const found of search<StoredLetter>(redis, LIST, selection, { page })) {
    letters.push(...found.map(toDeadLetter));
  }
  return letters;
}

interface Count {
  name: string;
  count: number;
  oldestAt: number;
  newestAt: number;
  lastId: string;
}

const COUNT_BY_CAUSE = script(
  [...WITH_LETTERS, ID_RANGE],
  `
  local function createdAt(id)
    local letter = readLetter(id)
    return letter and letter.createdAt or now
  end

  local from = given.after and '(' .. given.after or '-'
  local names = redis.call('ZRANGEBYLEX', root .. 'letters:causes:' .. given.class, from, '+', 'LIMIT', 0, 100)
  local found = {}
  for _, name in ipairs(names) do
    local index = causeIndex(given.class, name)
    local count = redis.call('ZCOUNT', index, lowest, highest)
    if count > 0 then
      local firstId, lastId = idsIn(index, false, 1)[1], idsIn(index, true, 1)[1]
      found[#found + 1] = {
        name = name, count = count, oldestAt = createdAt(firstId), newestAt = createdAt(lastId), lastId = lastId,
      }
    end
    if budget <= 0 then return { found = found, reached = name } end
  end
  return { found = found, reached = names[100] }`,
);

/** It reads two letters of each cause, however many there are. */
async function countByCause(
  redis: Connection,
  selection: Selection,
  among: string,
): Promise<Count[]> {
  const counts: Count[] = [];
  let after: string | undefined;
  do {
    const given: object = { ...rangeOf(selection), class: among, after };
    const page = await redis.run<{ found: List<Count>; reached?: string }>(COUNT_BY_CAUSE, given);
    counts.push(...itemsOf(page.found).filter(({ name }) => hasCause(causeNamed(name), selection)));
    after = page.reached;
  } while (after !== undefined);
  return counts;
}

const CAUSES = script(
  WITH_SEARCH,
  'return search(function(letter) return { causeName(letter.cause), letter.createdAt, letter.id } end)',
);

async function countEach(redis: Connection, selection: Selection): Promise<Count[]> {
  const counts = new Map<string, Count>();
  for await (const found of search<[string, number, string]>(redis, CAUSES, selection)) {
    for (const [name, newestAt, lastId] of found) {
      const { count = 0, oldestAt = newestAt } = counts.get(name) ?? {};
      counts.set(name, { name, count: count + 1, oldestAt, newestAt, lastId });
    }
  }
  return [...counts.values()];
}

export async function summary(redis: Connection, selection: Selection): Promise<StoredGroup[]> {
  const { ids, subjectHash, uncertain } = selection;
  const counts =
    ids || subjectHash || uncertain === false
      ? await countEach(redis, selection)
      : await countByCause(redis, selection, uncertain ? 'uncertain' : 'open');
  return counts.map(({ name, count, oldestAt, newestAt, lastId }) => ({
    ...causeNamed(name),
    ...{ count, lastId, oldestAt: new Date(oldestAt), newestAt: new Date(newestAt) },
  }));
}
