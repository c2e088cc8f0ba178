"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.probe = probe;
const node_crypto_1 = require("node:crypto");
const migrations_js_1 = require("./migrations.js");
const DISK_FULL = '53100';
/** More than the free space that a table's pages are likely to have left. */
const FILLER_BYTES = 256 * 1024;
/**
 * A real write, to a payload that no ref names. It fails on a replica, without the newest tables or
 * the right to write, and while a synchronous standby is missing.
 */
const WRITE = `
  with allowed as (update queue_contract.jobs set revision = 0 where false), written as (
    insert into queue_contract.payloads (key_hash, data, expires_at) values ('', $filler, now())
    on conflict (key_hash) do update set data = excluded.data
  )
  select ${migrations_js_1.LATEST_MIGRATION} as migration`;
const CLEAR = "delete from queue_contract.payloads where key_hash = ''";
async function probe(database) {
    const filler = database.lastFailure === DISK_FULL ? (0, node_crypto_1.randomBytes)(FILLER_BYTES) : undefined;
    const [{ migration }] = await database.prepared(WRITE, { filler });
    await database.prepared(CLEAR);
    database.lastFailure = undefined;
    (0, migrations_js_1.refuseNewer)(migration);
}
