// What a chaos run publishes and what goes wrong in it. The same seed gives the same plan.
import { createHash } from 'node:crypto';
import { MAX_MESSAGE_BYTES } from 'queue-contract';

export const WORKERS = 3;

const withField = (command, field) => `${JSON.stringify(command).slice(0, -1)},${field}}`;
const changed = (command, fields) => JSON.stringify({ ...command, ...fields });

/** How to spoil a command, by the reason that its dead letter must have. */
const POISONS = Object.entries({
  MALFORMED_JSON: (command) => JSON.stringify(command).slice(0, -2),
  DUPLICATE_KEY: (command) => withField(command, '"digest_ref":"again"'),
  UNSAFE_NUMBER: (command) => withField(command, '"id":9007199254740993'),
  SCHEMA_VIOLATION: (command) => changed(command, { digest_ref: 7 }),
  UNSUPPORTED_VERSION: (command) => changed(command, { schema_version: 2 }),
  MESSAGE_TOO_LARGE: (command) =>
    changed(command, { note: '界'.repeat(MAX_MESSAGE_BYTES / 3 + 1) }),
  TEMPLATE_GONE: (command) => changed(command, { digest_ref: 'gone' }),
});

/** What the mail server does to a job's first request. */
const MAIL_TROUBLES = [
  { status: 429, retryAfter: '1' },
  { hang: 'before-sending' },
  { hang: 'after-sending' },
];

export function makePlan({ seed, jobs, kills }) {
  let draws = 0;
  const random = () =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const times = (count, make) => Array.from({ length: Math.ceil(count) }, (_, n) => make(n));

  // With a provider that does not deduplicate, nothing but the job's record prevents a second mail.
  const commands = times(jobs, (n) => digest(`job-${n}`, n % 2 ? 'deduplicating' : 'plain'));
  const poisons = times(Math.max(jobs / 50, POISONS.length), (n) => {
    const [reason, spoil] = POISONS[n % POISONS.length];
    return { reason, text: spoil(digest(`poison-${n}`, 'plain')) };
  });
  const killer = changed(digest('killer', 'plain'), { digest_ref: 'kills-its-worker' });
  poisons.push({ reason: 'RETRIES_EXHAUSTED', text: killer });

  const originals = [
    ...commands.map((command) => ({ command, place: random() })),
    ...poisons.map(({ text }) => ({ text, place: random() })),
  ];
  // Half of the copies lie next to their original, so that two workers get them at once.
  const copies = originals
    .filter(({ command }, n) => (command ? n % 20 < 2 : n % 2 === 0))
    .map((original) => (random() < 0.5 ? original : { ...original, place: random() }));

  const troubles = times(Math.max(jobs / 25, 12), (n) => [
    commands[Math.floor(random() * jobs)].customer_id,
    MAIL_TROUBLES[n % MAIL_TROUBLES.length],
  ]);
  const afterRequests = () => Math.floor(jobs * (0.05 + 0.7 * random()));
  const faults = [
    ...times(kills, (n) => ({ kill: n % WORKERS, afterRequests: afterRequests() })),
    { restartStore: true, afterRequests: afterRequests() },
  ];
  return {
    commands,
    poisons,
    messages: [...originals, ...copies].sort((a, b) => a.place - b.place),
    mailTroubles: new Map(troubles),
    faults: faults.sort((a, b) => a.afterRequests - b.afterRequests),
  };
}

function digest(id, provider) {
  return { schema_version: 1, job_id: id, customer_id: id, digest_ref: 'week-52', provider };
}
