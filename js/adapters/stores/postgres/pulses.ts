import type { PulseRecords } from '../../../store/pulses.js';
import type { Query } from './sql.js';
import { epochMs } from './sql.js';

const PUT = `
  insert into queue_contract.pulses (id, text) values ($id::text, $text::text)
  on conflict (id) do update set text = excluded.text, at = now()`;

const LIST = `
  select ${epochMs('now()')} as now, id, text, ${epochMs('at')} as at
  from (select) one left join queue_contract.pulses on true`;

const REMOVE = 'delete from queue_contract.pulses where id = any ($ids::text[])';

export function pulseRecords(query: Query): PulseRecords {
  return {
    put: async (id, text) => void (await query(PUT, { id, text })),
    async list() {
      const rows = await query<{ now: number; id: string; text: string; at: number }>(LIST);
      return { now: rows[0].now, pulses: rows.filter(({ id }) => id !== null) };
    },
    remove: async (ids) => void (await query(REMOVE, { ids })),
  };
}
