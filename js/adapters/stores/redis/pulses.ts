// The hash `pulses` has a field for each pulse. The value is the time, a space and the pulse's
// text.
import type { PulseRecords } from '../../../store/pulses.js';
import type { RedisConnection } from './connection.js';
import { inTurns, pairsOf } from './read.js';
import { itemsOf, script } from './script.js';

const PUT = script(`
  goOnWhenFull()
  redis.call('HSET', root .. 'pulses', given.id, string.format('%d ', now) .. given.text)`);
const LIST = script("return { now = now, fields = redis.call('HGETALL', root .. 'pulses') }");
const REMOVE = script("redis.call('HDEL', root .. 'pulses', unpack(given))");

export function pulseRecords(redis: RedisConnection): PulseRecords {
  return {
    put: (id, text) => redis.run(PUT, { id, text }),
    async list() {
      const { now, fields } = await redis.run<{ now: number; fields: string[] }>(LIST, {});
      const pulses = pairsOf(itemsOf(fields)).map(([id, value]) => ({
        id,
        text: value.slice(value.indexOf(' ') + 1),
        at: Number.parseInt(value, 10),
      }));
      return { now, pulses };
    },
    async remove(ids) {
      await inTurns(ids, async (some) => [await redis.run(REMOVE, some)]);
    },
  };
}
