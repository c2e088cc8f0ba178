// Each library's own types fit, with no cast.
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import type { Knex } from 'knex';
import type { Kysely } from 'kysely';
import type { PoolClient } from 'pg';
import type { Sql } from 'postgres';
import type { JobContext } from 'queue-contract/consumer';
import {
  fromDrizzle,
  fromKnex,
  fromKysely,
  fromPostgresJs,
  fromTypeorm,
  postgresStore,
} from 'queue-contract/postgres';
import type { DataSource } from 'typeorm';

declare const ctx: JobContext;
declare const client: PoolClient;
declare const drizzle: NodePgDatabase;
declare const knex: Knex;
declare const kysely: Kysely<{ invoices: { id: string } }>;
declare const sql: Sql;
declare const typeorm: DataSource;

ctx.completeIn(client);
drizzle.transaction((tx) => ctx.completeIn(fromDrizzle(tx)));
knex.transaction((trx) => ctx.completeIn(fromKnex(trx)));
kysely.transaction().execute((trx) => ctx.completeIn(fromKysely(trx)));
sql.begin((tx) => ctx.completeIn(fromPostgresJs(tx)));
typeorm.transaction((manager) => ctx.completeIn(fromTypeorm(manager)));
ctx.completeIn(fromTypeorm(typeorm.createQueryRunner()));
postgresStore(sql);

// @ts-expect-error Knex's transaction is not Drizzle's.
fromDrizzle(knex);
