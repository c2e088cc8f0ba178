import { asLabel } from '../../../store/audit.js';
import type { OutboxRecords } from '../../../store/records.js';
import { TransportError } from '../../../transport/transport.js';
import { IN_NO_TRANSACTION, IS_SAME_TRANSACTION, writeIn } from './callers-transaction.js';
import type { Database } from './database.js';
import { base64, interval, milliseconds, withoutNul } from './sql.js';

const addIf = (condition: string) => `
  with added as (
    insert into queue_contract.outbox (name, subject_hash, delay_ms, envelope, body)
    select $name::text, subject_hash, delay_ms, envelope, body
    from unnest($subjects::bytea[], $delays::float8[], $envelopes::bytea[], $bodies::bytea[])
      with ordinality as entry (subject_hash, delay_ms, envelope, body, place)
    where ${condition} order by place
  )
  select ${condition} as inside`;

const ADD = addIf('true');
const ADD_IN_TRANSACTION = addIf(IS_SAME_TRANSACTION);

/** While the outbox is empty, or it is another relay's turn, this writes and locks nothing. */
const TAKE = `
  with turn as (
    insert into queue_contract.outbox_turns as turn (name, token, due_at)
    select $name::text, $token::uuid, now() + ${interval('$leaseMs')}
    where exists (select from queue_contract.outbox where name = $name::text) and not exists (
      select from queue_contract.outbox_turns
      where name = $name::text and token <> $token::uuid and due_at > now())
    on conflict (name) do update set token = excluded.token, due_at = excluded.due_at
    where turn.token = excluded.token or turn.due_at <= now()
    returning true
  ), oldest as (
    select *, sum(octet_length(body)) over (order by position) - octet_length(body) as bytes_before
    from (
      select * from queue_contract.outbox
      where name = $name::text and exists (select from turn) order by position limit $count::integer
    ) entry
  )
  select id::text, ${base64('envelope')} as envelope, ${base64('body')} as body,
    case when delay_ms = 0 then 0
      else greatest(0, ceil(delay_ms - ${milliseconds('clock_timestamp() - created_at')})) end as "delayMs"
  from oldest where bytes_before < $bytes::integer order by position`;

const END_TURN = `
  delete from queue_contract.outbox_turns where name = $name::text and token = $token::uuid`;

const REMOVE = 'delete from queue_contract.outbox where id = any ($ids::text[]::bigint[])';

/** The letter is made from the row, so a message that has been erased meanwhile leaves none. */
const DEAD_LETTER = `
  with removed as (
    delete from queue_contract.outbox where id = $id::text::bigint returning *
  ), stored as (
    insert into queue_contract.dead_letters as letter
      (consumer, body_hash, reason, subject_hash, bytes, diagnosis, type, resend, body)
    select name, $hash::bytea, $reason::text, subject_hash, octet_length(body), $diagnosis::text,
      $type::text, $resend::text, body
    from removed
    on conflict (consumer, body_hash, reason) do update set
      deliveries = letter.deliveries + 1, last_seen_at = now(),
      state = case when letter.state = 'redriven' then 'open' else letter.state end
    returning id, consumer, reason, bytes
  )
  insert into queue_contract.audit (consumer, event, dead_letter_id, reason, bytes)
  select consumer, 'dead-lettered', id, reason, bytes from stored`;

type EntryRow = Record<'id' | 'envelope' | 'body', string> & { delayMs: number };

export function outboxRecords(database: Database): OutboxRecords {
  const { query } = database;
  return {
    async add(name, entries, transaction) {
      const columns = {
        name,
        subjects: entries.map((entry) => entry.subjectHash ?? null),
        delays: entries.map((entry) => entry.delayMs),
        envelopes: entries.map((entry) => entry.envelope),
        bodies: entries.map((entry) => entry.body),
      };
      const writing = transaction
        ? writeIn<{ inside: boolean }>(database, transaction, ADD_IN_TRANSACTION, columns)
        : query<{ inside: boolean }>(ADD, columns).then(([row]) => row);
      const { inside } = await writing.catch((cause) => {
        // A library's error may quote the statement's values.
        const text = "The outbox could not be written. This error's cause is the database's.";
        throw new TransportError('BROKER_UNAVAILABLE', text, { cause });
      });
      if (!inside) throw new TransportError('BROKER_REJECTED', IN_NO_TRANSACTION);
    },
    async take(turn, most) {
      const rows = await query<EntryRow>(TAKE, { ...turn, ...most });
      return rows.map((row) => ({
        ...row,
        envelope: Buffer.from(row.envelope, 'base64'),
        body: Buffer.from(row.body, 'base64'),
      }));
    },
    endTurn: async (turn) => void (await query(END_TURN, turn)),
    remove: async (ids) => void (await query(REMOVE, { ids })),
    async deadLetter(id, { reason, hint, hash, resend }) {
      await query(DEAD_LETTER, {
        id,
        hash,
        reason,
        diagnosis: JSON.stringify({ hint }),
        type: withoutNul(asLabel(resend.type)),
        resend: JSON.stringify(resend),
      });
    },
  };
}
