// The rules of a job's life, as a table: what is on record and a command, to the answer and the change.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decide } from '../../pkg/esm/internals.js';

const NOW = 1_000_000;
const message = {
  consumer: 'mailer',
  key: 'k',
  subjectHashes: ['ada'],
  identifiers: {},
  version: 1,
  bytes: 9,
};
const letters = { consumers: ['mailer'], hashes: ['body'] };
const lease = { key: 'k', token: 'ours', leaseMs: 30_000 };
const known = {
  contract: 'digest',
  version: 1,
  contentHashes: ['same'],
  subjectHashes: ['ada'],
  identifiers: {},
};

const job = (state, fields) => ({
  ...{ key: 'k', revision: 5, consumer: 'mailer', state, token: 'theirs', message: known },
  ...{
    attempts: 1,
    deferrals: 0,
    takeovers: 0,
    createdAt: 0,
    openedAt: 0,
    updatedAt: 0,
    dueAt: NOW - 1,
  },
  ...fields,
});
const held = (fields) => job('running', { token: 'ours', ...fields });
const failed = job('dead-lettered', { reason: 'GONE', deadLetterId: '1' });
const letter = (state, fields) => ({
  ...{ id: '1', revision: 3, consumer: 'mailer', hash: 'body', reason: 'GONE', state, jobKey: 'k' },
  ...{ deliveries: 1, subjectHashes: ['ada'], ...fields },
});
const step = (fields) =>
  new Map([['send', { name: 'send', openCalls: [], startedAt: NOW - 100, ...fields }]]);
const UNCERTAIN = step({ openCalls: ['earlier'] });
const DONE = step({ finishedAt: 1, result: '7' });

const claim = (fields) => ({
  ...{
    type: 'claim',
    message,
    lease,
    letters,
    contract: 'digest',
    contentHash: 'same',
    comparableHash: 'same',
  },
  ...fields,
});
const OTHER_CONTENT = { contentHash: 'other', comparableHash: 'other' };
const EARLY = { message: { ...message, publishedAt: 10 } };
const end = (type, fields) => ({
  type,
  message,
  lease,
  attempt: 1,
  delayMs: 500,
  result: null,
  ...fields,
});
const call = { step: 'send', id: 'now' };
const begin = (retryWithinMs = 0) => ({ type: 'beginStep', lease, call, retryWithinMs });
const refuse = (fields) => ({
  type: 'deadLetter',
  message,
  letters,
  reason: 'GONE',
  letter: {},
  ...fields,
});
const act = (type, fields) => ({ type, id: '1', ...fields });
const note = (status) => ({ type: 'note', message, status });

/** What is on record, the command, its answer, and what it writes. */
const TRANSITIONS = {
  claim: {
    'a new job': [{}, claim(), 'claimed', { job: 'running', attempts: 1, event: 'claimed' }],
    'a retry that is due': [
      { job: job('waiting') },
      claim(),
      'claimed',
      { job: 'running', attempts: 2, event: 'claimed' },
    ],
    'a retry that is not due': [{ job: job('waiting', { dueAt: NOW + 1 }) }, claim(), 'waiting'],
    'a retry whose own message is promoted': [
      { job: job('waiting', { dueAt: NOW + 1, message: { ...known, origin: 'm1' } }) },
      claim({ origin: 'm1' }),
      'claimed',
      { job: 'running', attempts: 2, event: 'claimed' },
    ],
    'a live lease': [
      { job: job('running', { dueAt: NOW + 1 }) },
      claim({ takesOver: true }),
      'running',
    ],
    'an expired lease, without leave to take it': [{ job: job('running') }, claim(), 'running'],
    'an expired lease': [
      { job: job('running') },
      claim({ takesOver: true }),
      'claimed',
      { job: 'running', attempts: 2, takeovers: 1, event: 'claimed' },
    ],
    'a lease from before a restart': [
      { job: job('running'), startedAt: NOW - 5 },
      claim({ takesOver: true }),
      'running',
    ],
    'its own claim, sent again': [{ job: held() }, claim(), 'claimed', { job: 'checked' }],
    'a completed job': [{ job: job('completed') }, claim(), 'completed'],
    'a dead-lettered job': [{ job: failed }, claim(), 'dead-lettered'],
    'a job whose letter was pruned': [
      { job: job('dead-lettered', { attempts: 0 }) },
      claim(),
      'claimed',
      { job: 'running', attempts: 1, event: 'claimed' },
    ],
    'an erased job': [{ job: job('erased') }, claim(OTHER_CONTENT), 'erased'],
    'an erased letter': [{ letters: [letter('erased')] }, claim(), 'erased'],
    'a message from before an erasure': [
      { erasedAt: 10 },
      claim(EARLY),
      'erased',
      { job: 'erased', event: 'erased' },
    ],
    'a message from after an erasure': [
      { erasedAt: 9 },
      claim(EARLY),
      'claimed',
      { job: 'running', event: 'claimed' },
    ],
    'other content': [{ job: job('completed') }, claim(OTHER_CONTENT), 'conflict'],
    'other content, where that is allowed': [
      { job: job('completed') },
      claim({ ...OTHER_CONTENT, ignoresConflicts: true }),
      'completed',
    ],
    'other content in another version': [
      { job: job('completed') },
      claim({ ...OTHER_CONTENT, message: { ...message, version: 2 } }),
      'completed',
    ],
    'a date as it was spelled': [
      { job: job('completed') },
      claim({ ...OTHER_CONTENT, spelledComparableHash: 'same' }),
      'completed',
    ],
    'another type': [
      { job: job('completed', { message: { ...known, type: 'charge' } }) },
      claim({ jobType: 'refund' }),
      'conflict',
    ],
    'a type, where the job has none': [
      { job: job('completed') },
      claim({ jobType: 'refund' }),
      'completed',
    ],
    'another contract': [{ job: job('completed') }, claim({ contract: 'bill' }), 'conflict'],
    'a former name': [
      { job: job('completed') },
      claim({ contract: 'bill', formerNames: ['digest'] }),
      'completed',
    ],
    'another contract, of a job that has done nothing': [
      { job: job('waiting') },
      claim({ contract: 'bill' }),
      'claimed',
      { job: 'running', event: 'claimed' },
    ],
    'another contract, of a job with steps': [
      { job: job('waiting'), steps: DONE },
      claim({ contract: 'bill' }),
      'conflict',
    ],
  },
  attempt: {
    'a renewal': [
      { job: held() },
      { type: 'renew', lease },
      true,
      { job: 'running', dueAt: { afterMs: 30_000 } },
    ],
    'a renewal after the attempt': [
      { job: held({ state: 'waiting' }) },
      { type: 'renew', lease },
      true,
    ],
    'a renewal of a lost lease': [{ job: job('running') }, { type: 'renew', lease }, false],
    'a completion': [
      { job: held() },
      end('complete'),
      true,
      { job: 'completed', event: 'completed' },
    ],
    'a completion, sent again': [
      { job: held({ state: 'completed' }) },
      end('complete'),
      true,
      { job: 'checked' },
    ],
    'a second completion in a transaction': [
      { job: held({ state: 'completed' }) },
      { ...end('complete'), isInTransaction: true },
      false,
    ],
    'a completion under a lost lease': [{ job: job('running') }, end('complete'), false],
    'a completion after a retry': [{ job: held({ state: 'waiting' }) }, end('complete'), false],
    'a retry': [
      { job: held() },
      end('retry'),
      true,
      { job: 'waiting', attempts: 1, dueAt: { afterMs: 500 }, event: 'retry' },
    ],
    'a deferral': [
      { job: held() },
      end('defer'),
      true,
      { job: 'waiting', attempts: 0, deferrals: 1, event: 'deferred' },
    ],
    'a commit that has happened': [
      { job: held({ state: 'completed' }) },
      { type: 'findCommit', lease },
      'committed',
      { job: 'checked' },
    ],
    'a commit that has not': [
      { job: held() },
      { type: 'findCommit', lease },
      'rolled-back',
      { job: 'running' },
    ],
    'a duplicate': [
      { job: job('completed') },
      note('duplicate'),
      true,
      { job: 'checked', event: 'duplicate' },
    ],
    'a duplicate of a completion that a failover has lost': [
      { job: job('running') },
      note('duplicate'),
      false,
    ],
    'a copy of a letter that has been redriven': [
      { job: job('waiting') },
      note('dead-lettered'),
      false,
    ],
  },
  step: {
    'a first call': [{ job: held() }, begin(), 'go', { job: 'running', openCalls: ['now'] }],
    'a finished step': [{ job: held(), steps: DONE }, begin(), 'done', { job: 'checked' }],
    'a step that had no effect': [
      { job: held(), steps: step() },
      begin(),
      'go',
      { job: 'running', openCalls: ['now'] },
    ],
    'an uncertain step': [{ job: held(), steps: UNCERTAIN }, begin(), 'uncertain'],
    'an uncertain step, in time': [
      { job: held(), steps: UNCERTAIN },
      begin(101),
      'go',
      { job: 'running', openCalls: ['earlier', 'now'] },
    ],
    'an uncertain step, too late': [{ job: held(), steps: UNCERTAIN }, begin(100), 'uncertain'],
    'a call under a lost lease': [{ job: job('running') }, begin(), 'lease-lost'],
    'a result under a lost lease': [
      { job: job('running'), steps: UNCERTAIN },
      { type: 'finishStep', key: 'k', call },
      undefined,
      { job: 'running', openCalls: [] },
    ],
    'a second result': [
      { job: held(), steps: DONE },
      { type: 'finishStep', key: 'k', call },
      undefined,
      { job: 'checked' },
    ],
    'a cancellation of one call': [
      { job: held(), steps: step({ openCalls: ['earlier', 'now'] }) },
      { type: 'cancelStep', key: 'k', call },
      undefined,
      { job: 'running', openCalls: ['earlier'] },
    ],
  },
  'dead letter': {
    'of an attempt': [
      { job: held(), steps: UNCERTAIN },
      refuse({ lease, attempt: 1 }),
      'new',
      {
        job: 'dead-lettered',
        attempts: 1,
        letter: 'open',
        isUncertain: true,
        event: 'dead-lettered',
      },
    ],
    'of a claim that ran no handler': [
      { job: held() },
      refuse({ lease }),
      'new',
      { job: 'dead-lettered', attempts: 0, letter: 'open', event: 'dead-lettered' },
    ],
    'under a lost lease': [{ job: job('running') }, refuse({ lease }), undefined],
    'of a refused message': [{}, refuse(), 'new', { letter: 'open', event: 'dead-lettered' }],
    'of its redelivery': [
      { letters: [letter('open')] },
      refuse(),
      'known',
      { letter: 'open', event: 'dead-lettered' },
    ],
    'of its redrive': [
      { letters: [letter('redriven')] },
      refuse(),
      'new',
      { letter: 'open', event: 'dead-lettered' },
    ],
    'of a discarded message': [
      { letters: [letter('discarded')] },
      refuse(),
      'known',
      { letter: 'discarded', event: 'dead-lettered' },
    ],
    "of an erased job's copy": [
      { job: job('erased') },
      refuse(),
      'known',
      { job: 'checked', letter: 'erased', event: 'dead-lettered' },
    ],
  },
  operator: {
    'a redrive': [
      { job: failed, letters: [letter('open')] },
      act('reopen'),
      'acted',
      { job: 'waiting', attempts: 0, token: undefined, letter: 'open' },
    ],
    'a redrive with an uncertain step': [
      { job: failed, letters: [letter('open', { isUncertain: true })] },
      act('reopen'),
      undefined,
    ],
    'a redrive that was not sent': [
      { job: { ...failed, state: 'waiting', token: undefined }, letters: [letter('open')] },
      act('closeAgain', { was: failed }),
      'acted',
      { job: 'dead-lettered', attempts: 1 },
    ],
    'a redrive that was sent': [
      { letters: [letter('open')] },
      act('markRedriven', { deliveries: 1 }),
      'acted',
      { letter: 'redriven', event: 'redriven' },
    ],
    'a redrive that has failed again already': [
      { letters: [letter('open', { deliveries: 2 })] },
      act('markRedriven', { deliveries: 1 }),
      'acted',
      { letter: 'open', event: 'redriven' },
    ],
    'a resolution': [
      { job: failed, letters: [letter('open')], steps: UNCERTAIN },
      act('resolve', { step: 'send', as: 'not-sent' }),
      'acted',
      {
        job: 'dead-lettered',
        openCalls: [],
        letter: 'open',
        isUncertain: false,
        event: 'resolved',
      },
    ],
    'a resolution from before the latest failure': [
      { job: failed, letters: [letter('open', { lastSeenAt: 8 })], steps: UNCERTAIN },
      act('resolve', { step: 'send', as: 'not-sent', asOf: 7 }),
      undefined,
    ],
    'a resolution from before a redrive, whose call may be under way': [
      { job: held(), letters: [letter('redriven', { lastSeenAt: 7 })], steps: UNCERTAIN },
      act('resolve', { step: 'send', as: 'not-sent', asOf: 7 }),
      undefined,
    ],
    'a discard': [
      { job: failed, letters: [letter('open')] },
      act('discard'),
      'acted',
      { letter: 'discarded', event: 'discarded' },
    ],
    'a discard of a closed letter': [{ letters: [letter('redriven')] }, act('discard'), undefined],
    'a correction for an erased subject': [
      { letters: [letter('open')], erasedAt: 1 },
      act('correct', { tombstones: ['t'] }),
      undefined,
    ],
    "a letter's erasure": [
      { letters: [letter('open')] },
      act('eraseLetter'),
      'acted',
      { job: 'erased', letter: 'erased', event: 'erased' },
    ],
    "a job's erasure": [
      { job: held() },
      { type: 'eraseJob', key: 'k' },
      true,
      { job: 'erased', token: undefined, event: 'erased' },
    ],
    'pruning an open letter': [
      { job: failed, letters: [letter('open')] },
      act('pruneLetter', { revision: 3 }),
      'acted',
      { job: 'dead-lettered', deadLetterId: undefined, letter: 'removed' },
    ],
    'pruning a letter that has changed': [
      { letters: [letter('open')] },
      act('pruneLetter', { revision: 2 }),
      undefined,
    ],
  },
};

function decided(records, command) {
  const all = {
    now: NOW,
    steps: new Map(),
    newLetter: { id: '2', createdAt: NOW },
    wanted: {},
    ...records,
  };
  for (let reads = 0; reads < 3; reads++) {
    const decision = decide(all, command);
    if (!decision.needs) return decision;
    all.wanted = { ...all.wanted, ...decision.needs };
  }
  assert.fail('The rule keeps asking for more.');
}

function wordFor(answer) {
  if (typeof answer !== 'object') return answer;
  return answer.found ?? (answer.letter ? 'acted' : answer.isNew ? 'new' : 'known');
}

for (const [part, rows] of Object.entries(TRANSITIONS)) {
  for (const [name, [records, command, answer, expected]] of Object.entries(rows)) {
    test(`${part}: ${name}`, () => {
      const before = structuredClone(records);
      const { answer: given, change } = decided(records, command);
      assert.deepEqual(
        [wordFor(given), Boolean(change), records],
        [answer, Boolean(expected), before],
      );
      if (!change) return;
      const written = {
        ...change.job?.after,
        job: change.job && (change.job.after?.state ?? 'checked'),
        letter: change.letter && (change.letter.after?.state ?? 'removed'),
        isUncertain: change.letter?.after?.isUncertain,
        openCalls: change.step?.openCalls,
        event: change.event?.event,
      };
      const names = [...new Set(['job', 'letter', 'event', ...Object.keys(expected)])];
      assert.deepEqual(
        names.map((one) => [one, written[one]]),
        names.map((one) => [one, expected[one]]),
      );
    });
  }
}
