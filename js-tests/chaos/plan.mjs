// What a chaos run publishes in the background of its scenes. The same seed gives the same plan.
import { createHash } from 'node:crypto';
import { MAX_MESSAGE_BYTES } from 'queue-contract';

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

export function makePlan({ seed, jobs }) {
  let draws = 0;
  const random = () =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const times = (count, make) => Array.from({ length: Math.ceil(count) }, (_, n) => make(n));

  // With a provider that does not deduplicate, nothing but the job's record prevents a second mail.
  const commands = times(jobs, (n) =>
    digest(`job-${n}`, {
      provider: n % 2 ? 'deduplicating' : 'plain',
      writes_row: n % 4 < 2,
      is_keyless: n % 3 === 0,
    }),
  );
  const poisons = times(Math.max(jobs / 200, POISONS.length), (n) => {
    const [reason, spoil] = POISONS[n % POISONS.length];
    return { reason, text: spoil(digest(`poison-${n}`)) };
  });
  const mailTroubles = new Map();
  times(Math.max(jobs / 200, 9), (n) => {
    const command = commands[Math.floor(random() * jobs)];
    const trouble = MAIL_TROUBLES[n % MAIL_TROUBLES.length];
    if (trouble.hang) command.is_unanswered = true;
    mailTroubles.set(command.customer_id, trouble);
  });

  const originals = [
    ...commands.map((command) => ({ command, place: random() })),
    ...poisons.map(({ text }) => ({ text, place: random() })),
  ];
  // Half of the copies lie next to their original, so that two workers get them at once.
  const copies = originals
    .filter(({ command }, n) => (command ? n % 40 < 4 : n % 2 === 0))
    .map((original) => (random() < 0.5 ? original : { ...original, place: random() }));
  const messages = [...originals, ...copies].sort((a, b) => a.place - b.place);
  return { commands, poisons, messages, mailTroubles };
}

/** Each job has a customer of its own. */
export function digest(id, fields) {
  const command = { schema_version: 1, job_id: id, customer_id: id, digest_ref: 'week-52' };
  return { ...command, provider: 'plain', ...fields };
}
