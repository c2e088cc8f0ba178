// The audit trail, and the counts that are kept as it grows, so that reading them needs no search.
//   trail:<key>                  list of events. A letter with no key has trail:letter-<id>
//   versions:<consumer>          sorted set of versions, by when each was last seen
//   outcomes:<hour>:<consumer>   hash: counts as <event> for the hour, and as <event>:<minute>
//   outcomes                     sorted set of those <hour>:<consumer>, by hour
import { asLabel, auditEntryOf } from '../../../store/audit.js';
import type { Command } from '../../../store/commands.js';
import type { HistoryEvent } from '../../../store/history.js';
import { compact, type Sealed, seal, unseal } from './script.js';

/** Erasure rewrites a trail in one script, so its length has a limit. Its two ends are kept. */
const MOST_EVENTS = 1000;

export const TRAIL = `
  local function addEvent(trail, event)
    local key = root .. 'trail:' .. trail
    event.at = now
    if redis.call('RPUSH', key, cmsgpack.pack(event)) > ${MOST_EVENTS} then
      redis.call('LSET', key, ${MOST_EVENTS / 2}, '')
      redis.call('LREM', key, 1, '')
    end
  end

  local function countOutcome(consumer, outcome)
    local hour = math.floor(now / 3600000)
    local name = hour .. ':' .. consumer
    redis.call('HINCRBY', root .. 'outcomes:' .. name, outcome .. ':' .. math.floor(now / 60000), 1)
    if redis.call('HINCRBY', root .. 'outcomes:' .. name, outcome, 1) == 1 then
      redis.call('ZADD', root .. 'outcomes', hour, name)
    end
  end

  -- For a consumer's command. \`event\` has what only the script knows.
  local function audit(trail, told, event)
    event.facts, event.messageId = told.facts, told.messageId
    addEvent(trail, event)
    if told.version then redis.call('ZADD', root .. 'versions:' .. told.consumer, now, told.version) end
    if told.outcome then countOutcome(told.consumer, told.outcome) end
  end`;

export const TRAIL_READING = `
  -- With \`letterId\`, only the events that name that letter. \`visit\` also gets each one's position.
  local function eachEvent(trail, letterId, visit)
    local records = redis.call('LRANGE', root .. 'trail:' .. trail, 0, -1)
    local mark = letterId and cmsgpack.pack('deadLetterId', letterId) or ''
    budget = budget - #records / 20
    for i, record in ipairs(records) do
      local event = record:find(mark, 1, true) and unpacked(record)
      if event and (not letterId or event.deadLetterId == letterId) then visit(event, i - 1) end
    end
  end

  local function removeFromEvents(trail, letterId, fields)
    eachEvent(trail, letterId, function(event, position)
      for _, field in ipairs(fields) do event[field] = nil end
      redis.call('LSET', root .. 'trail:' .. trail, position, cmsgpack.pack(event))
    end)
  end`;

/** What `audit` is told of a command. */
export function eventOf(command: Command) {
  const { message } = command;
  const { consumer, version, bytes } = message;
  const entry = auditEntryOf(command);
  return {
    consumer,
    version: seal(version),
    outcome: command.type === 'claim' ? undefined : entry.event,
    facts: seal(Object.assign(entry, { version, bytes })),
    messageId: seal(asLabel(message.messageId)),
  };
}

/** The facts of an operator's action. */
export const actionOf = (event: HistoryEvent['event'], actor: string | undefined) =>
  seal({ event, actor });

export interface StoredEvent extends Pick<HistoryEvent, 'attempt' | 'reason' | 'deadLetterId'> {
  at: number;
  facts: Sealed<Omit<HistoryEvent, 'at'>>;
  /** These two stand apart, for erasure to remove. */
  messageId?: Sealed<string>;
  resolution?: Sealed<Pick<HistoryEvent, 'step' | 'resolvedAs'>>;
}

export function toEvent({ at, facts, messageId, resolution, ...rest }: StoredEvent): HistoryEvent {
  const told = { ...unseal(facts), ...unseal(resolution), messageId: unseal(messageId) };
  return compact({ at: new Date(at), ...told, ...rest });
}
