import { test as unbounded } from 'node:test';
import { until } from '../support/until.mjs';
import { digest, gate, REVIEW } from './setup.mjs';

/** Without what they test, some of these would wait for ever. */
export const test = (name, run, options) => unbounded(name, { timeout: 30_000, ...options }, run);

export const JOBS = ['j0', 'j1', 'j2', 'j3', 'j4', 'j5'];
export const sending = (job, ctx) => ctx.once('send', () => `mail ${job.job_id}`, REVIEW);
export const deliver = (worker, jobs = JOBS) =>
  Promise.all(jobs.map((job) => worker.process(digest(job), { messageId: job })));
export const summary = (outcomes) => outcomes.map(({ status, reason }) => reason ?? status);
export const all = (status, jobs = JOBS) => jobs.map(() => status);
export const isJob = (job) => `identifiers like '%"${job}"%'`;

/** How many transactions wrote these rows. */
export const commits = async ({ sql }, rows) =>
  (await sql(`select distinct xmin::text from ${rows}`)).length;

/** Holds every job at `meet()` until all are there, and then until `open()`. */
export function meeting(count = JOBS.length) {
  const { pass, open } = gate();
  let arrived = 0;
  const meet = () => {
    arrived++;
    return pass();
  };
  return { meet, open, isFull: () => until(() => arrived === count) };
}

/** Runs `text` in a transaction that stays open until the returned function is called. */
export async function hold(t, { server, schema }, text) {
  const pool = server.pool();
  const holder = await pool.connect();
  let isOpen = true;
  const end = () => {
    if (isOpen) holder.release(true);
    isOpen = false;
  };
  t.after(end);
  await holder.query(`begin; ${text.replaceAll('@', `${schema}.`)}`);
  return end;
}
