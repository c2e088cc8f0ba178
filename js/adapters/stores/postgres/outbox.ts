import type { OutboxRecords, Turn } from '../../../store/records.js';
import { TransportError } from '../../../transport/transport.js';
import type { Database } from './database.js';
import { OutboxCursor, type Search, START } from './outbox-cursor.js';
import { asJson, base64, DURABLY, epochMs, interval, recordsOf } from './sql.js';
import { IN_NO_TRANSACTION, IS_SAME_TRANSACTION, queryIn } from './transactions.js';

const addIf = (condition: string) => `
  with added as (
    insert into queue_contract.outbox (name, subject_hash, seen_subject_hash, delay_ms, envelope, body)
    select $name::text, decode(nullif(sent, ''), 'hex'), decode(nullif(seen, ''), 'hex'),
      delay_ms, envelope, body
    from unnest($sent::text[], $seen::text[], $delays::float8[], $envelopes::bytea[], $bodies::bytea[])
      with ordinality as entry (sent, seen, delay_ms, envelope, body, place)
    where ${condition} order by place
  )
  select (${condition})::text as inside, ${DURABLY}`;

const ADD = addIf('true');
const ADD_IN_TRANSACTION = addIf(IS_SAME_TRANSACTION);

const TURN = 'select from queue_contract.outbox_turns where name = $name::text';

/**
 * Takes or renews a relay's turn, and reads the next entries. While the outbox is empty, or it is
 * another relay's turn, this writes and locks nothing.
 */
const TAKE = `
  with others as (${TURN} and token <> $token::uuid and due_at > now()),
  ours as (${TURN} and token = $token::uuid and due_at > now() + 0.75 * ${interval('$leaseMs')}),
  released as (
    update queue_contract.outbox set held_until = null, position = default where id = any (array(
      select id from queue_contract.outbox where name = $name::text and held_until <= now()
      order by held_until, id limit $count::integer for update skip locked))
  ), start as materialized (${START}
  ), line as materialized (
    select * from queue_contract.outbox
    where name = $name::text and held_until is null and position >= (select floor from start)
      and not exists (table others)
    order by position limit $count::integer
  ), renewed as (
    insert into queue_contract.outbox_turns as turn (name, token, due_at)
    select $name::text, $token::uuid, now() + ${interval('$leaseMs')}
    where exists (table line) and not exists (table ours)
    on conflict (name) do update set token = excluded.token, due_at = excluded.due_at
    where turn.token = excluded.token or turn.due_at <= now()
    returning true
  ), taken as (
    select *, sum(octet_length(body)) over (order by position) - octet_length(body) as bytes_before
    from line where exists (table ours) or exists (table renewed)
  )
  select seen.*, id::text, ${base64('envelope')} as envelope, ${base64('body')} as body,
    encode(subject_hash, 'hex') as sent, encode(seen_subject_hash, 'hex') as seen,
    ${epochMs('created_at')} as "createdAt",
    case when delay_ms = 0 then 0
      else greatest(0, ceil(delay_ms - ${epochMs('clock_timestamp() - created_at')})) end as "delayMs"
  from (
    select (select min(position) from line)::text as first, case when not exists (table others)
      then txid_snapshot_xmin(txid_current_snapshot())::text end as "oldestRunning",
      era, floor::text from start
  ) seen left join taken on bytes_before < $bytes::integer order by position`;

const END_TURN = `
  delete from queue_contract.outbox_turns where name = $name::text and token = $token::uuid`;

const REMOVE = 'delete from queue_contract.outbox where id = any ($ids::text[]::bigint[])';

const HOLD_BACK = `
  update queue_contract.outbox set held_until = now() + ${interval('"forMs"')}
  from (${recordsOf('$entries', 'id bigint, "forMs" float8')}) given where outbox.id = given.id`;

/**
 * A subject's entries. A redriven message may have no subject hash, so it is matched by the body of
 * its dead letter.
 */
const OF_SUBJECT = `queue_contract.outbox
  where decode($subjectHash, 'hex') in (subject_hash, seen_subject_hash) or subject_hash is null and body in (
    select unnest(array[body, corrected_body]) from queue_contract.dead_letters
    where id = any ($letterIds::text[]::bigint[]))`;

interface TakenRow extends Search, Record<'id' | 'sent' | 'seen', string | null> {
  envelope: string;
  body: string;
  delayMs: number;
  createdAt: number;
}

export function outboxRecords(database: Database): OutboxRecords {
  const { query, maintenance } = database;
  const cursors = new WeakMap<Turn, OutboxCursor>();
  return {
    async add(name, entries, transaction) {
      if (database.isOwnSession(transaction)) {
        const text = 'On PGlite, pass the handle of `db.transaction((tx) => …)`, and not `db`.';
        throw new TransportError('BROKER_REJECTED', text);
      }
      const columns = {
        name,
        sent: entries.map((entry) => entry.subjectHashes[0] ?? ''),
        seen: entries.map((entry) => entry.subjectHashes[1] ?? ''),
        delays: entries.map((entry) => entry.delayMs),
        envelopes: entries.map((entry) => entry.envelope),
        bodies: entries.map((entry) => entry.body),
      };
      const writing = transaction
        ? queryIn(database, transaction).then((own) =>
            own<{ inside: string }>(ADD_IN_TRANSACTION, columns),
          )
        : query<{ inside: string }>(ADD, columns);
      const [{ inside }] = await writing.catch((cause) => {
        // The cause's text is left out, because a library's error may quote the statement's values.
        const text = "The outbox could not be written. This error's cause is the database's.";
        throw new TransportError('BROKER_UNAVAILABLE', text, { cause });
      });
      if (inside !== 'true') throw new TransportError('BROKER_REJECTED', IN_NO_TRANSACTION);
    },
    async take(turn, most) {
      const cursor = cursors.get(turn) ?? new OutboxCursor(query);
      cursors.set(turn, cursor);
      const rows = await query<TakenRow>(TAKE, { ...turn, ...most, ...cursor.parameters });
      await cursor.advance(rows[0]);
      return rows.flatMap(({ id, envelope, body, sent, seen, delayMs, createdAt }) => {
        if (id === null) return [];
        const subjectHashes = [sent, seen].filter((hash) => hash !== null);
        const bytes = {
          envelope: Buffer.from(envelope, 'base64'),
          body: Buffer.from(body, 'base64'),
        };
        return { id, ...bytes, subjectHashes, delayMs, createdAt };
      });
    },
    endTurn: async (turn) => void (await query(END_TURN, turn)),
    remove: async (ids) => void (await query(REMOVE, { ids })),
    holdBack: async (entries) => void (await query(HOLD_BACK, { entries: asJson(entries) })),
    async erase(subjectHash, letterIds, isDryRun) {
      const sql = isDryRun
        ? `select from ${OF_SUBJECT}`
        : `delete from ${OF_SUBJECT} returning ${DURABLY}`;
      return (await maintenance(sql, { subjectHash, letterIds })).length;
    },
  };
}
