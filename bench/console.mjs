// How long each page of the console takes over HTTP, with a million jobs and 100,000 dead letters.
// It starts its own PostgreSQL, with the default settings.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { skipWithoutPostgres, startPostgres } from '../js-tests/support/postgres.mjs';
import { fill, HEAVY_SUBJECT } from './console-records.mjs';
import { api, packageFolder } from './subject.mjs';
import { printTable } from './table.mjs';

const load = (path) => import(pathToFileURL(join(packageFolder, 'pkg/esm', path)).href);
const { serveConsole } = await load('console/index.js');
const { postgresStore } = await load('entries/postgres.js');
const { memoryTransport } = await load('entries/testing.js');

const ROUNDS = 9;
const CONSUMER = 'consumer-0';
const OUTAGE = `consumer=${CONSUMER}&reason=RETRIES_EXHAUSTED&version=1&errorName=Error&httpStatus=503&without=path,type,errorCode`;

/** Rows of the table. Each has addresses, and what their pages must say. */
const pagesOf = ({ id, jobKey }) => ({
  'Overview, hour and day': { 'within=1h': '100,000', 'within=24h': '100,000' },
  'Overview, week': { 'within=7d': '100,000', [`within=7d&consumer=${CONSUMER}`]: 'completed' },
  'Waiting jobs': {
    'page=waiting': 'Waiting to retry',
    [`page=waiting&consumer=${CONSUMER}`]: 'Waiting to retry',
  },
  'Dead letters': {
    'page=dead-letters': '100,000 open',
    'page=dead-letters&after=50000': '#49999',
    'page=dead-letters&state=discarded': 'There are no',
    [`page=dead-letters&${OUTAGE}`]: '1 cause',
  },
  'One dead letter or job': {
    [`page=dead-letter&id=${id}`]: 'Show the body',
    [`page=body&id=${id}`]: '<mark>',
    [`page=edit&id=${id}`]: '<textarea',
    [`page=job&key=${jobKey}`]: 'Dead-lettered as',
  },
  Search: {
    'page=jobs&q=customer_42': 'of this subject',
    [`page=jobs&q=${HEAVY_SUBJECT}`]: '1 to 25 of',
    'page=jobs&q=customer_42+job-42': '1 job with this key',
    'page=jobs&q=nobody': 'no record of this',
  },
  Confirmations: {
    'page=redrive': 'which consumer',
    [`page=redrive&consumer=${CONSUMER}`]: 'Messages a second',
    'page=resolve': 'oldest 500 of 10,000',
    'page=discard': 'Discard 100,000 dead letters',
    'page=erase&subject=customer_42': 'cannot be undone',
  },
});

if (skipWithoutPostgres) throw new Error(skipWithoutPostgres);
const postgres = await startPostgres();
try {
  const pool = postgres.pool();
  const store = postgresStore(pool);
  await store.migrate();
  await fill(pool);
  const [letter] = await store.deadLetters.list({ consumer: CONSUMER, reason: 'SCHEMA_VIOLATION' });
  const consumers = { [CONSUMER]: { transport: memoryTransport(), contract: api.weeklyDigest } };
  const server = await serveConsole({ store, consumers });
  // As long as a person takes to open the address.
  await sleep(1000);
  await measure(server.url, pagesOf(letter)).finally(server.close);
} finally {
  await postgres.stop();
}

async function measure(url, rows) {
  const { headers } = await fetch(url, { redirect: 'manual' });
  const home = new URL(headers.get('location'), url);
  const cookie = headers.get('set-cookie').split(';')[0];
  const pages = Object.assign({}, ...Object.values(rows));
  const times = Object.fromEntries(Object.keys(pages).map((query) => [query, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [query, expected] of Object.entries(pages)) {
      const from = performance.now();
      const text = await (await fetch(`${home}?${query}`, { headers: { cookie } })).text();
      times[query].push(Math.round(performance.now() - from));
      if (!text.includes(expected)) throw new Error(`?${query} does not say "${expected}".`);
    }
  }
  for (const [query, ms] of Object.entries(times)) console.log(`${ms.join(' ')} ms  ?${query}`);
  const median = (query) => times[query].toSorted((a, b) => a - b)[ROUNDS >> 1];
  printTable(
    "The console's pages: the slowest median of each kind, and the slowest request",
    Object.entries(rows).map(([kind, ofKind]) => ({
      Pages: kind,
      'Median ms': Math.max(...Object.keys(ofKind).map(median)),
      'Worst ms': Math.max(...Object.keys(ofKind).flatMap((query) => times[query])),
    })),
  );
}
