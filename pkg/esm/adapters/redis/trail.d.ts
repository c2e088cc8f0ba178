import type { Command } from '../../store/commands.js';
import type { HistoryEvent } from '../../store/history.js';
import { type Sealed } from './script.js';
export declare const TRAIL = "\n  local function addEvent(trail, event)\n    local key = root .. 'trail:' .. trail\n    event.at = now\n    if redis.call('RPUSH', key, cmsgpack.pack(event)) > 1000 then\n      redis.call('LSET', key, 500, '')\n      redis.call('LREM', key, 1, '')\n    end\n  end\n\n  local function countOutcome(consumer, outcome)\n    local hour = math.floor(now / 3600000)\n    local name = hour .. ':' .. consumer\n    redis.call('HINCRBY', root .. 'outcomes:' .. name, outcome .. ':' .. math.floor(now / 60000), 1)\n    if redis.call('HINCRBY', root .. 'outcomes:' .. name, outcome, 1) == 1 then\n      redis.call('ZADD', root .. 'outcomes', hour, name)\n    end\n  end\n\n  -- For a consumer's command. `event` has what only the script knows.\n  local function audit(trail, told, event)\n    event.facts, event.messageId = told.facts, told.messageId\n    addEvent(trail, event)\n    if told.version then redis.call('ZADD', root .. 'versions:' .. told.consumer, now, told.version) end\n    if told.outcome then countOutcome(told.consumer, told.outcome) end\n  end";
export declare const TRAIL_READING = "\n  -- With `letterId`, only the events that name that letter. `visit` also gets each one's position.\n  local function eachEvent(trail, letterId, visit)\n    local records = redis.call('LRANGE', root .. 'trail:' .. trail, 0, -1)\n    local mark = letterId and cmsgpack.pack('deadLetterId', letterId) or ''\n    budget = budget - #records / 20\n    for i, record in ipairs(records) do\n      local event = record:find(mark, 1, true) and unpacked(record)\n      if event and (not letterId or event.deadLetterId == letterId) then visit(event, i - 1) end\n    end\n  end\n\n  local function removeFromEvents(trail, letterId, fields)\n    eachEvent(trail, letterId, function(event, position)\n      for _, field in ipairs(fields) do event[field] = nil end\n      redis.call('LSET', root .. 'trail:' .. trail, position, cmsgpack.pack(event))\n    end)\n  end";
/** What `audit` is told of a command. */
export declare function eventOf(command: Command): {
    consumer: string;
    version: Sealed<number | undefined> | undefined;
    outcome: "claimed" | "completed" | "dead-lettered" | "deferred" | "duplicate" | "retry" | undefined;
    facts: Sealed<import("../../store/audit.js").AuditEntry & {
        version: number | undefined;
        bytes: number;
    }>;
    messageId: Sealed<string | undefined> | undefined;
};
/** The facts of an operator's action. */
export declare const actionOf: (event: HistoryEvent['event'], actor: string | undefined) => Sealed<{
    event: "claimed" | "completed" | "dead-lettered" | "deferred" | "duplicate" | "retry" | ("corrected" | "discarded" | "erased" | "redriven" | "resolved");
    actor: string | undefined;
}>;
export interface StoredEvent extends Pick<HistoryEvent, 'attempt' | 'reason' | 'deadLetterId'> {
    at: number;
    facts: Sealed<Omit<HistoryEvent, 'at'>>;
    /** These two stand apart, for erasure to remove. */
    messageId?: Sealed<string>;
    resolution?: Sealed<Pick<HistoryEvent, 'step' | 'resolvedAs'>>;
}
export declare function toEvent({ at, facts, messageId, resolution, ...rest }: StoredEvent): HistoryEvent;
